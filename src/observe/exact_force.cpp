#include "observe/exact_force.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "cpu/simd_clones.hpp"
#include "observe/ewald.hpp"
#include "observe/sample.hpp"
#include "physics/pair_force.hpp"

namespace pmsim {
namespace {

/// Targets go in groups, one to a SIMD lane, so that the sources are read once for each group.
constexpr std::size_t groupSize = 32;

template <class Real>
PMSIM_SIMD_CLONES void sumInOpenSpace(const Particles<Real>& particles, std::size_t firstHeld,
                                      std::span<const std::size_t> targets, const Vec3d* positions,
                                      double softening, Vec3d* sums) {
    using Lanes = std::array<double, groupSize>;
    Vec3<Lanes> here{};
    Vec3<Lanes> sum{};
    Lanes index{};
    for (std::size_t n = 0; n < targets.size(); ++n) {
        index[n] = static_cast<double>(targets[n]);
        for (int axis = 0; axis < 3; ++axis) here[axis][n] = positions[n][axis];
    }
    for (std::size_t source = 0; source < particles.size(); ++source) {
        const Vec3d there = particles.position[source].template as<double>();
        const double mass = particles.mass[source];
        const auto own = static_cast<double>(firstHeld + source);
        PMSIM_INDEPENDENT
        for (std::size_t n = 0; n < groupSize; ++n) {
            Pair<double> pair({here.x[n], here.y[n], here.z[n]}, there, softening * softening);
            pair.keepWherePositive(std::abs(index[n] - own));
            GravityOf<double> gravity{{sum.x[n], sum.y[n], sum.z[n]}, 0};
            pair.pullTarget<false>(mass, gravity);
            sum.x[n] = gravity.acceleration.x;
            sum.y[n] = gravity.acceleration.y;
            sum.z[n] = gravity.acceleration.z;
        }
    }
    for (std::size_t n = 0; n < targets.size(); ++n) sums[n] = {sum.x[n], sum.y[n], sum.z[n]};
}

template <class Real>
Vec3d sumInBox(const Particles<Real>& particles, std::size_t target, double softening, double box,
               const Ewald& ewald) {
    const tally::Frame frame{particles.position[target].template as<double>(), box};
    GravityOf<double> sum{};
    for (std::size_t source = 0; source < particles.size(); ++source) {
        const Vec3d d = frame.offsetOf(particles.position[source].template as<double>());
        if (source == target || !ewald.isNear(d)) continue;
        const double mass = particles.mass[source];
        Pair<double>({}, d, softening * softening).pullTarget<false>(mass, sum);
        sum.acceleration -= ewald.smoothPull(d) * mass;
    }
    return sum.acceleration + ewald.smoothAcceleration(frame.centre);
}

}  // namespace

std::vector<Vec3d> exactAccelerations(const Snapshot& snapshot,
                                      const std::vector<std::size_t>& targets,
                                      double gravitationalConstant, double softening) {
    std::vector<Vec3d> accelerations(targets.size());
    const std::vector<Vec3d> positions = positionsAt(snapshot, targets);
    const auto sumAll = [&](const auto& particles) {
        if (const auto box = snapshot.box) {
            const Ewald ewald(snapshot, *box);
#pragma omp parallel for schedule(dynamic)
            for (std::size_t n = 0; n < targets.size(); ++n)
                accelerations[n] = sumInBox(particles, targets[n], softening, box.value(), ewald);
            return;
        }
#pragma omp parallel for schedule(dynamic)
        for (std::size_t first = 0; first < targets.size(); first += groupSize) {
            sumInOpenSpace(
                particles, snapshot.firstHeld,
                std::span(targets).subspan(first, std::min(groupSize, targets.size() - first)),
                &positions[first], softening, &accelerations[first]);
        }
    };
    std::visit(sumAll, snapshot.particles);
    snapshot.ranks.combineEach(std::span(accelerations), std::plus{});
    for (Vec3d& acceleration : accelerations) acceleration = acceleration * gravitationalConstant;
    return accelerations;
}

}  // namespace pmsim
