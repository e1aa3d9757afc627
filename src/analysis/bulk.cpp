#include "analysis/bulk.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include "analysis/sample.hpp"
#include "physics/pair_force.hpp"

namespace pmsim {
namespace {

/// About two thousand bodies that stand for all. A particle heavier than their share of the mass
/// stands for itself, and lighter ones are gathered, in order, until they make up a share.
template <class Real>
std::vector<PointMass<double>> representatives(const Particles<Real>& particles, double totalMass) {
    constexpr std::size_t wanted = 2000;
    const double share = particles.size() > wanted ? totalMass / wanted : 0;
    std::vector<PointMass<double>> bodies;
    double gathered = 0;
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const double mass = particles.mass[i];
        const bool heavy = mass > share;
        if (!heavy) gathered += mass;
        const bool isLast = i + 1 == particles.size();
        if (!heavy && gathered <= (isLast ? 0 : share)) continue;
        bodies.push_back({particles.position[i].template as<double>(), heavy ? mass : std::exchange(gathered, 0)});
    }
    return bodies;
}

double potentialEnergyOverG(const std::vector<PointMass<double>>& bodies) {
    double energy = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        GravityOf<double> gravity{};
        for (std::size_t j = 0; j < i; ++j) {
            if (bodies[i].position == bodies[j].position) continue;
            Pair(bodies[i].position, bodies[j].position, 0.0).pullTarget<true>(bodies[j].mass, gravity);
        }
        energy += bodies[i].mass * gravity.potential;
    }
    return energy;
}

template <class Real>
Bulk bulkOf(const Particles<Real>& particles) {
    Bulk bulk;
    bulk.lowest = bulk.highest = particles.position[0].template as<double>();
    // Relative to one particle, so that a common motion cancels exactly.
    const Vec3d frame = particles.velocity[0].template as<double>();
    Vec3d momentum{};
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const double mass = particles.mass[i];
        const Vec3d velocity = particles.velocity[i].template as<double>() - frame;
        bulk.mass += mass;
        bulk.kinetic += mass * dot(velocity, velocity) / 2;
        momentum += velocity * mass;
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            bulk.lowest[axis] = std::min<double>(bulk.lowest[axis], particles.position[i][axis]);
            bulk.highest[axis] = std::max<double>(bulk.highest[axis], particles.position[i][axis]);
        }
    }
    if (bulk.mass == 0) return bulk;
    bulk.kinetic -= dot(momentum, momentum) / (2 * bulk.mass);
    bulk.potentialOverG = potentialEnergyOverG(representatives(particles, bulk.mass));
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
            if (const double squared = dot(d, d); squared < nearest && squared > 0) nearest = squared;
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

std::size_t countMassive(const Snapshot& snapshot) {
    return std::visit([](const auto& set) { return set.size() - std::ranges::count(set.mass, 0); },
                      snapshot.particles);
}

double typicalSpacing(const Snapshot& snapshot) {
    return std::visit([](const auto& particles) { return spacingOf(particles); }, snapshot.particles);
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
            const auto first = std::ranges::adjacent_find(order, {}, [&](std::size_t i) { return position[i]; });
            if (first == order.end()) return std::nullopt;
            return std::pair(first[0], first[1]);
        },
        snapshot.particles);
}

}  // namespace pmsim
