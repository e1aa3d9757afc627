#include "analysis/bulk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include "analysis/sample.hpp"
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
    for (std::size_t part = 0; part < partCount; ++part) {
        results[part] = summarise(part * count / partCount, (part + 1) * count / partCount);
    }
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
    double mass;
    double twiceKinetic;
    Vec3d momentum, lowest, highest;
};

/// Velocities are relative to the first particle's, so that a common motion cancels exactly.
template <class Real>
Sums sumsOf(const Particles<Real>& particles, std::size_t first, std::size_t end) {
    const Vec3d frame = particles.velocity[0].template as<double>();
    double total = 0;
    double twiceKinetic = 0;
    Vec3d momentum{};
    Vec3<Real> lowest = particles.position[0];
    Vec3<Real> highest = lowest;
    for (std::size_t i = first; i < end; ++i) {
        const double mass = particles.mass[i];
        const Vec3d velocity = particles.velocity[i].template as<double>() - frame;
        total += mass;
        twiceKinetic += mass * dot(velocity, velocity);
        momentum += velocity * mass;
        lowest = lesserOf(lowest, particles.position[i]);
        highest = greaterOf(highest, particles.position[i]);
    }
    return {total, twiceKinetic, momentum, lowest.template as<double>(),
            highest.template as<double>()};
}

template <class Real>
Bulk bulkOf(const Particles<Real>& particles) {
    Bulk bulk;
    bulk.lowest = bulk.highest = particles.position[0].template as<double>();
    Vec3d momentum{};
    for (const Sums& sums :
         byPart(particles.size(), std::bind_front(sumsOf<Real>, std::cref(particles)))) {
        bulk.mass += sums.mass;
        bulk.kinetic += sums.twiceKinetic / 2;
        momentum += sums.momentum;
        bulk.lowest = lesserOf(bulk.lowest, sums.lowest);
        bulk.highest = greaterOf(bulk.highest, sums.highest);
    }
    if (bulk.mass == 0) return bulk;
    bulk.kinetic -= dot(momentum, momentum) / (2 * bulk.mass);

    constexpr std::size_t bodiesWanted = 2000;
    const double share = particles.size() > bodiesWanted ? bulk.mass / bodiesWanted : -1;
    std::vector<PointMass<double>> bodies;
    for (const auto& some : byPart(particles.size(), [&](std::size_t first, std::size_t end) {
             return representatives(particles, first, end, share);
         })) {
        bodies.insert(bodies.end(), some.begin(), some.end());
    }
    bulk.potentialOverG = potentialEnergyOverG(bodies);
    return bulk;
}

template <class Real>
double spacingOf(const Particles<Real>& particles) {
    std::vector<Vec3d> massive;
    for (std::size_t i = 0; i < particles.size(); ++i) {
        if (particles.mass[i] > 0) massive.push_back(particles.position[i].template as<double>());
    }
    const std::vector<std::size_t> sample = sampleIndices(massive.size(), 101);
    std::vector<double> distances(sample.size());
#pragma omp parallel for schedule(static)
    for (std::size_t n = 0; n < sample.size(); ++n) {
        double nearest = std::numeric_limits<double>::infinity();
        for (const Vec3d& other : massive) {
            const Vec3d d = other - massive[sample[n]];
            if (const double squared = dot(d, d); squared < nearest && squared > 0)
                nearest = squared;
        }
        distances[n] = std::isfinite(nearest) ? std::sqrt(nearest) : 0;
    }
    return distances.empty() ? 0 : quantile(distances, 0.5);
}

}  // namespace

Bulk Bulk::of(const Snapshot& snapshot) {
    return std::visit([](const auto& particles) { return bulkOf(particles); }, snapshot.particles);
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
    return std::visit([](const auto& particles) { return spacingOf(particles); },
                      snapshot.particles);
}

std::optional<std::pair<std::size_t, std::size_t>> findCoincident(const Snapshot& snapshot) {
    return std::visit(
        [](const auto& particles) -> std::optional<std::pair<std::size_t, std::size_t>> {
            const auto& position = particles.position;
            std::vector<std::size_t> order(particles.size());
            std::iota(order.begin(), order.end(), 0);
            std::ranges::sort(order, {}, [&](std::size_t i) {
                return std::tuple(position[i].x, position[i].y, position[i].z, i);
            });
            const auto first =
                std::ranges::adjacent_find(order, {}, [&](std::size_t i) { return position[i]; });
            if (first == order.end()) return std::nullopt;
            return std::pair(first[0], first[1]);
        },
        snapshot.particles);
}

}  // namespace pmsim
