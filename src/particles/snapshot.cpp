#include <fmt/format.h>

#include "particles/snapshot.hpp"
#include "physics/periodic_image.hpp"

namespace pmsim {
namespace {

/// Frees each array as soon as it is converted.
template <class To, class From>
Particles<To> converted(Particles<From>& from) {
    const auto vectors = [](HostArray<Vec3<From>>& values) {
        HostArray<Vec3<To>> result(values.size());
        std::ranges::transform(values, result.begin(), &Vec3<From>::template as<To>);
        HostArray<Vec3<From>>().swap(values);
        return result;
    };
    Particles<To> to;
    to.position = vectors(from.position);
    to.velocity = vectors(from.velocity);
    to.mass.resize(from.size());
    std::ranges::transform(from.mass, to.mass.begin(), [](From m) { return static_cast<To>(m); });
    return to;
}

}  // namespace

void Snapshot::reorder(std::span<const IndexRange> places) {
    const std::int64_t total = ranks.sum(held().count);
    const IndexRange own = ranks.ownShareOf(total);
    const bool hasIds = ranks.largest(ids.size()) > 0;
    const auto move = [&]<class T>(HostArray<T>& values) {
        HostArray<T> moved(own.count);
        const T* from = values.data();
        for (const IndexRange& place : places) {
            Ranks::Routes sends;
            Ranks::Routes receives;
            for (int rank = 0; const IndexRange& theirs : ranks.gather(place)) {
                sends.push_back(place.partOf(ranks.shareOf(total, rank++)));
                receives.push_back(own.partOf(theirs));
            }
            ranks.allToAll(from, sends, moved.data(), receives);
            from += place.count;
        }
        values.swap(moved);
    };
    if (hasIds) move(ids);
    std::visit(
        [&](auto& set) {
            move(set.mass);
            move(set.position);
            move(set.velocity);
        },
        particles);
    firstHeld = own.first;
}

void Snapshot::scale(const Scales& scales) {
    transform([&](const PhasePoint& point) {
        return PhasePoint{point.position * scales.length, point.velocity * scales.velocity};
    });
    std::visit(
        [&]<class Real>(Particles<Real>& set) {
            for (Real& mass : set.mass) mass = static_cast<Real>(mass * scales.mass);
        },
        particles);
    if (box) *box *= scales.length;
    if (!softening) return;
    for (double& length : softening->length) length *= scales.length;
}

void Snapshot::setPrecision(Precision wanted) {
    if (precision() == wanted) return;
    if (wanted == Precision::Single) {
        particles = converted<float>(std::get<Particles<double>>(particles));
    } else {
        particles = converted<double>(std::get<Particles<float>>(particles));
    }
}

void wrapIntoBox(Snapshot& snapshot) {
    const PeriodicImage imageOf(snapshot.box.value());
    std::visit(
        [&](auto& set) {
            for (auto& position : set.position) position = imageOf(position);
        },
        snapshot.particles);
}

std::string describe(const Softening& softening, const TypeCounts& counts) {
    if (softening.isUniform()) return fmt::format("{:g}", softening.most());
    std::string text;
    for (int type = gasType + 1; type < particleTypeCount; ++type) {
        if (counts[type] == 0) continue;
        text += fmt::format("{}{}={:g}", text.empty() ? "" : ",", nameOf(typeNames, type),
                            softening.length[type]);
    }
    return text;
}

std::vector<std::size_t> heaviestAbove(double mass, std::size_t most, const Snapshot& snapshot) {
    struct Weighed {
        double mass;
        std::size_t index;
    };
    const auto heaviestOf = [&](std::vector<Weighed> bodies) {
        std::ranges::sort(bodies, {},
                          [](const Weighed& body) { return std::pair(-body.mass, body.index); });
        bodies.resize(std::min(bodies.size(), most));
        return bodies;
    };
    std::vector<Weighed> own;
    std::visit(
        [&](const auto& set) {
            for (std::size_t i = 0; i < set.size(); ++i)
                if (set.mass[i] > mass) own.push_back({set.mass[i], snapshot.firstHeld + i});
        },
        snapshot.particles);
    const std::vector<Weighed> all =
        heaviestOf(snapshot.ranks.concatenate(heaviestOf(std::move(own))));
    std::vector<std::size_t> indices(all.size());
    std::ranges::transform(all, indices.begin(), &Weighed::index);
    return indices;
}

}  // namespace pmsim
