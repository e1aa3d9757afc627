#include "run/force_check.hpp"

#include "analysis/exact_force.hpp"
#include "analysis/sample.hpp"

namespace pmsim {

double SampledForce::relativeError() const {
    return computed == exact ? 0 : norm(computed - exact) / norm(exact);
}

std::vector<SampledForce> sampleForces(Stepper& stepper, Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, double softening) {
    stepper.download(snapshot, {.acceleration = true});
    const std::vector<std::size_t> sample = sampleIndices(snapshot.size(), sampleSize);
    const std::vector<Vec3d> exact =
        exactAccelerations(snapshot, sample, gravitationalConstant, softening);
    std::vector<SampledForce> forces(sample.size());
    std::visit(
        [&](const auto& particles) {
            for (std::size_t n = 0; n < sample.size(); ++n) {
                forces[n] = {.position = particles.position[sample[n]].template as<double>(),
                             .computed = particles.acceleration[sample[n]].template as<double>(),
                             .exact = exact[n]};
            }
        },
        snapshot.particles);
    return forces;
}

}  // namespace pmsim
