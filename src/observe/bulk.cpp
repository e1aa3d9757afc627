#include "observe/bulk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "observe/sample.hpp"
#include "physics/pair_force.hpp"

namespace pmsim {
namespace {

/// Sums over the particles go by a fixed number of parts, whatever the thread count.
constexpr std::size_t partCount = 16;

/// Returns `summarise(first, end)` of each part.
template <class Summarise>
auto byPart(std::size_t count, const Summarise& summarise) {
    std::array<decltype(summarise(0, 0)), partCount> results;
#pragma omp parallel for schedule(dynamic) if (count > 100'000)
    for (std::size_t part = 0; part < partCount; ++part)
        results[part] = summarise(part * count / partCount, (part + 1) * count / partCount);
    return results;
}

/// Bodies that stand for the particles [first, end). One heavier than `share` stands for itself,
/// and lighter ones are gathered, in order, until they make up a share.
template <class Real>
std::vector<PointMass<double>> representatives(const Particles<Real>& particles, std::size_t first,
                                               std::size_t end, double share) {
    std::vector<PointMass<double>> bodies;
    for (std::size_t i = first; i < end;) {
        const std::size_t start = i;
        double mass = particles.mass[i++];
        while (i < end && mass <= share && particles.mass[i] <= share) mass += particles.mass[i++];
        if (mass > 0)
            bodies.push_back({particles.position[(start + i) / 2].template as<double>(), mass});
    }
    return bodies;
}

double potentialEnergyOverG(const std::vector<PointMass<double>>& bodies) {
    double energy = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        GravityOf<double> gravity{};
        for (std::size_t j = 0; j < i; ++j) {
            if (bodies[i].position == bodies[j].position) continue;
            Pair(bodies[i].position, bodies[j].position, 0.0)
                .pullTarget<true>(bodies[j].mass, gravity);
        }
        energy += bodies[i].mass * gravity.potential;
    }
    return energy;
}

template <class T>
Vec3<T> lesserOf(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

template <class T>
Vec3<T> greaterOf(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

struct Sums {
    double mass = 0;
    double twiceKinetic = 0;
    Vec3d momentum{};
    Vec3d lowest{INFINITY, INFINITY, INFINITY};
    Vec3d highest = lowest * -1.0;

    Sums& operator+=(const Sums& other) {
        mass += other.mass;
        twiceKinetic += other.twiceKinetic;
        momentum += other.momentum;
        lowest = lesserOf(lowest, other.lowest);
        highest = greaterOf(highest, other.highest);
        return *this;
    }
};

template <class Real>
Bulk bulkOf(const Particles<Real>& particles, const Snapshot& snapshot) {
    // Velocities are relative to the first particle's, so that a common motion cancels exactly.
    const Vec3d frame = vectorsAt(snapshot, {0}, [](const auto& set, std::size_t i) {
                            return set.velocity[i];
                        }).front();
    Sums sums;
    for (const Sums& part : byPart(particles.size(), [&](std::size_t first, std::size_t end) {
             Sums own;
             for (std::size_t i = first; i < end; ++i) {
                 const double mass = particles.mass[i];
                 const Vec3d position = particles.position[i].template as<double>();
                 const Vec3d velocity = particles.velocity[i].template as<double>() - frame;
                 own += {mass, mass * dot(velocity, velocity), velocity * mass, position, position};
             }
             return own;
         })) {
        sums += part;
    }
    sums = snapshot.ranks.sum(sums);
    Bulk bulk;
    bulk.mass = sums.mass;
    bulk.lowest = sums.lowest;
    bulk.highest = sums.highest;
    if (bulk.mass == 0) return bulk;
    bulk.kinetic = sums.twiceKinetic / 2 - dot(sums.momentum, sums.momentum) / (2 * bulk.mass);

    constexpr std::size_t bodiesWanted = 2000;
    const double share = snapshot.size() > bodiesWanted ? bulk.mass / bodiesWanted : -1;
    std::vector<PointMass<double>> bodies;
    for (const auto& some : byPart(particles.size(), [&](std::size_t first, std::size_t end) {
             return representatives(particles, first, end, share);
         })) {
        bodies.insert(bodies.end(), some.begin(), some.end());
    }
    bulk.potentialOverG = potentialEnergyOverG(snapshot.ranks.concatenate(bodies));
    return bulk;
}

template <class Real>
double spacingOf(const Particles<Real>& particles, const Ranks& ranks) {
    std::vector<Vec3d> massive;
    for (std::size_t i = 0; i < particles.size(); ++i)
        if (particles.mass[i] > 0) massive.push_back(particles.position[i].template as<double>());
    const Ranks::Routes byRank = Ranks::endToEnd(ranks.gather(std::ssize(massive)));
    const IndexRange own = byRank[ranks.rank()];
    std::vector<Vec3d> sample;
    for (const std::size_t i : sampleIndices(byRank.back().end(), 101))
        if (own.contains(static_cast<std::int64_t>(i))) sample.push_back(massive[i - own.first]);
    sample = ranks.concatenate(sample);
    if (sample.empty()) return 0;

    std::vector<double> squares(sample.size());
#pragma omp parallel for schedule(static)
    for (std::size_t n = 0; n < sample.size(); ++n) {
        double nearest = std::numeric_limits<double>::infinity();
        for (const Vec3d& other : massive) {
            const Vec3d d = other - sample[n];
            if (const double squared = dot(d, d); squared < nearest && squared > 0)
                nearest = squared;
        }
        squares[n] = nearest;
    }
    ranks.combineEach(std::span(squares), std::ranges::min);
    const double median = quantile(squares, 0.5);
    return std::isfinite(median) ? std::sqrt(median) : 0;
}

}  // namespace

Bulk Bulk::of(const Snapshot& snapshot) {
    return std::visit([&](const auto& particles) { return bulkOf(particles, snapshot); },
                      snapshot.particles);
}

std::optional<double> Bulk::virialRatio(double gravitationalConstant) const {
    if (potentialOverG == 0) return std::nullopt;
    return -2 * kinetic / (gravitationalConstant * potentialOverG);
}

std::optional<double> Bulk::dynamicalTime(double gravitationalConstant) const {
    const double size = norm(highest - lowest);
    if (mass == 0 || size == 0) return std::nullopt;
    const double radius = std::min(size, mass * mass / (2 * std::abs(potentialOverG)));
    return std::sqrt(std::pow(radius, 3) / (gravitationalConstant * mass));
}

double typicalSpacing(const Snapshot& snapshot) {
    return std::visit([&](const auto& particles) { return spacingOf(particles, snapshot.ranks); },
                      snapshot.particles);
}

std::optional<std::pair<std::size_t, std::size_t>> findCoincident(const Snapshot& snapshot,
                                                                  const TypeSelection& among) {
    struct Entry {
        Vec3d position;
        std::size_t index;
    };
    HostArray<Entry> entries;
    std::visit(
        [&](const auto& particles) {
            for (std::size_t i = 0; i < particles.size(); ++i) {
                const std::size_t index = snapshot.firstHeld + i;
                if (among.has(snapshot.typeOf(index)))
                    entries.push_back({particles.position[i].template as<double>(), index});
            }
        },
        snapshot.particles);
    entries = snapshot.ranks.dealt(std::move(entries), [](const Entry& entry) {
        return std::hash<double>{}(entry.position.x);
    });
    std::ranges::sort(entries, {}, [](const Entry& e) {
        return std::tuple(e.position.x, e.position.y, e.position.z, e.index);
    });
    std::vector<std::size_t> twins;
    if (const auto first = std::ranges::adjacent_find(entries, {}, &Entry::position);
        first != entries.end())
        twins = {first[0].index, first[1].index};
    twins = snapshot.ranks.concatenate(twins);
    return twins.empty() ? std::nullopt : std::optional(std::pair(twins[0], twins[1]));
}

}  // namespace pmsim
