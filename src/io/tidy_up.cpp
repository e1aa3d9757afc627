#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace pmsim {
namespace {

/// Has no branches, so that it runs at the speed of memory.
template <class Real>
bool allWithin(const Real* values, std::size_t count, Real least) {
    std::size_t good = 0;
#pragma omp parallel for reduction(+ : good) if (count > 100'000)
    for (std::size_t i = 0; i < count; ++i) {
        good += static_cast<int>(values[i] >= least) &
                static_cast<int>(values[i] <= std::numeric_limits<Real>::max());
    }
    return good == count;
}

template <class Real>
void checkParticles(const Particles<Real>& particles, const Snapshot& snapshot,
                    const InputFile& source) {
    if (snapshot.size() == 0) source.reject("holds no particles.");
    const std::size_t count = particles.size();
    if (count == 0) return;
    constexpr Real lowest = std::numeric_limits<Real>::lowest();
    if (allWithin(particles.mass.data(), count, Real{0}) &&
        allWithin(&particles.position[0].x, 3 * count, lowest) &&
        allWithin(&particles.velocity[0].x, 3 * count, lowest)) {
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const auto reject = [&](std::string_view problem) {
            source.reject("particle {} of {} has {}. Correct or remove it.",
                          snapshot.firstHeld + i + 1, snapshot.size(), problem);
        };
        if (!std::isfinite(particles.mass[i])) reject("a mass that is not a finite number");
        if (particles.mass[i] < 0) reject(fmt::format("a negative mass, {}", particles.mass[i]));
        if (!isFinite(particles.position[i])) reject("a position that is not a finite number");
        if (!isFinite(particles.velocity[i])) reject("a velocity that is not a finite number");
    }
}

void checkHeader(const ParticleInput& file, const InputFile& source) {
    const Snapshot& snapshot = file.snapshot;
    const auto require = [&](std::string_view name, double value, bool inRange) {
        if (std::isfinite(value) && inRange) return;
        source.reject("its header gives {} as {}. Correct it.", name, value);
    };
    const auto positive = [&](std::string_view name, double value) {
        require(name, value, value > 0);
    };
    require("the time", snapshot.time, true);
    if (const StatedCosmology& stated = file.stated; stated.comoving != false) {
        require("the redshift", stated.redshift.value_or(0), true);
        for (const auto& number : {stated.omegaMatter, stated.hubble})
            positive("Omega0 or h", number.value_or(1));
        for (const auto& number : {stated.omegaLambda, stated.w0, stated.wa})
            require("the dark energy", number.value_or(0), true);
    }
    if (snapshot.box) positive("the box size", *snapshot.box);
    for (const double length : snapshot.softening.value_or(Softening{}).length)
        require("the softening", length, length >= 0);
    if (const auto& units = snapshot.units) {
        for (const double unit : {units->length, units->mass, units->velocity})
            positive("a unit", unit);
        positive("G", units->gravitationalConstant);
    }
}

/// Gas takes the first type that is free, or else joins the halo.
void makeGasCollisionless(ParticleInput& file) {
    Snapshot& snapshot = file.snapshot;
    auto& counts = snapshot.countByType;
    const auto gas = static_cast<std::ptrdiff_t>(counts[gasType]);
    if (gas == 0) return;
    const auto* free = std::ranges::find(counts, 0);
    const int type = free == counts.end() ? haloType : static_cast<int>(free - counts.begin());

    const IndexRange passed{gas, snapshot.ofType(type).first - gas};
    const auto moved = [&](const IndexRange& stretch, std::int64_t by) {
        const IndexRange part = stretch.partOf(snapshot.held());
        return IndexRange{stretch.first + part.first + by, part.count};
    };
    snapshot.reorder(std::array{moved({0, gas}, passed.count), moved(passed, -gas),
                                moved({passed.end(), maxParticles}, 0)});
    if (auto& softening = snapshot.softening) {
        if (counts[type] == 0) softening->length[type] = softening->length[gasType];
        softening->length[gasType] = softening->length[type];
    }
    counts[type] += std::exchange(counts[gasType], 0);
    file.notes.push_back(fmt::format(
        "The {} gas particles are now collisionless, as type {}: pmsim has no hydrodynamics.", gas,
        type));
}

bool ascend(std::span<const std::uint64_t> ids) {
    return std::ranges::adjacent_find(ids, std::greater_equal{}) == ids.end();
}

bool hasRepeats(const HostArray<std::uint64_t>& ids) {
    if (ascend(ids)) return false;
    const auto [least, most] = std::ranges::minmax(ids);
    // A bit for each possible ID is faster than sorting, wherever it takes no more memory.
    if ((most - least) / 64 < ids.size()) {
        std::vector<bool> seen(most - least + 1);
        return std::ranges::any_of(ids, [&, least = least](std::uint64_t id) {
            const bool repeated = seen[id - least];
            seen[id - least] = true;
            return repeated;
        });
    }
    HostArray<std::uint64_t> sorted = ids;
    std::ranges::sort(sorted);
    return std::ranges::adjacent_find(sorted) != sorted.end();
}

bool hasRepeats(const HostArray<std::uint64_t>& ids, const Ranks& ranks) {
    if (ranks.alone()) return hasRepeats(ids);
    std::vector<std::uint64_t> ends;
    if (!ids.empty()) ends.push_back(ids.front());
    if (ids.size() > 1) ends.push_back(ids.back());
    const bool endsAscend = ascend(ranks.concatenate(ends));
    if (ranks.sum(endsAscend && ascend(ids) ? 0 : 1) == 0) return false;
    const auto scrambled = [](std::uint64_t id) { return id * 0x9E3779B97F4A7C15 >> 32; };
    return ranks.sum(hasRepeats(ranks.dealt(ids, scrambled)) ? 1 : 0) > 0;
}

}  // namespace

void tidyUp(ParticleInput& file, const InputFile& source) {
    Snapshot& snapshot = file.snapshot;
    snapshot.ranks.together([&] {
        std::visit([&](const auto& particles) { checkParticles(particles, snapshot, source); },
                   snapshot.particles);
    });
    checkHeader(file, source);
    makeGasCollisionless(file);
    if (hasRepeats(snapshot.ids, snapshot.ranks)) {
        HostArray<std::uint64_t>().swap(snapshot.ids);
        file.notes.emplace_back("IDs are repeated, so the particles are numbered from 1 instead.");
    } else if (snapshot.ids.empty() && !file.classic) {
        file.notes.emplace_back("There are no IDs, so the particles are numbered from 1.");
    }
}

}  // namespace pmsim
