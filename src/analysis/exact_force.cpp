#include "analysis/exact_force.hpp"

#include <optional>

#include "analysis/ewald.hpp"
#include "analysis/sample.hpp"
#include "physics/pair_force.hpp"

namespace pmsim {
namespace {

template <class Real>
Vec3d sumNearestImages(const Particles<Real>& particles, std::size_t target, double softening,
                       const std::optional<double>& box, const Ewald* ewald) {
    const Vec3d here = particles.position[target].template as<double>();
    GravityOf<double> sum{};
    for (std::size_t source = 0; source < particles.size(); ++source) {
        const Vec3d there = particles.position[source].template as<double>();
        const Vec3d d = ewald != nullptr ? separation(there, here, box) : there - here;
        const double mass = particles.mass[source];
        if (source == target || (ewald != nullptr && !ewald->isNear(d))) continue;
        Pair<double>({}, d, softening * softening).pullTarget<false>(mass, sum);
        if (ewald != nullptr) sum.acceleration -= ewald->smoothPull(d) * mass;
    }
    return sum.acceleration;
}

}  // namespace

std::vector<Vec3d> exactAccelerations(const Snapshot& snapshot,
                                      const std::vector<std::size_t>& targets,
                                      double gravitationalConstant, double softening) {
    std::optional<Ewald> ewald;
    if (snapshot.box) ewald.emplace(snapshot, *snapshot.box);
    const std::vector<Vec3d> positions = positionsAt(snapshot, targets);

    std::vector<Vec3d> accelerations(targets.size());
#pragma omp parallel for schedule(dynamic)
    for (std::size_t n = 0; n < targets.size(); ++n) {
        Vec3d sum = std::visit(
            [&](const auto& particles) {
                return sumNearestImages(particles, targets[n], softening, snapshot.box,
                                        ewald ? &*ewald : nullptr);
            },
            snapshot.particles);
        if (ewald) sum += ewald->smoothAcceleration(positions[n]);
        accelerations[n] = sum * gravitationalConstant;
    }
    return accelerations;
}

}  // namespace pmsim
