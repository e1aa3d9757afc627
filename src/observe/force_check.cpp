#include "observe/force_check.hpp"

#include <cmath>

#include "observe/exact_force.hpp"
#include "observe/sample.hpp"
#include "physics/external_field.hpp"

namespace pmsim {

std::vector<SampledForce> sampleForces(const Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, double softening) {
    const auto external =
        ExternalField<double>::at(snapshot.time, snapshot.external, gravitationalConstant);
    const std::vector<std::size_t> sample = sampleIndices(snapshot.size(), sampleSize);
    const std::vector<Vec3d> exact =
        exactAccelerations(snapshot, sample, gravitationalConstant, softening);
    const std::vector<Vec3d> positions = positionsAt(snapshot, sample);
    const std::vector<Vec3d> computed = vectorsAt(
        snapshot, sample, [](const auto& set, std::size_t i) { return set.acceleration[i]; });
    std::vector<SampledForce> forces(sample.size());
    for (std::size_t n = 0; n < sample.size(); ++n) {
        forces[n] = {.position = positions[n],
                     .computed = computed[n],
                     .exact = exact[n] + external.gravityAt(positions[n]).acceleration};
    }
    return forces;
}

double SampledForce::relativeError() const {
    return computed == exact ? 0 : norm(computed - exact) / norm(exact);
}

ForceError ForceError::of(const Snapshot& snapshot) {
    const double g = snapshot.gravitationalConstant();
    std::vector<double> errors;
    for (const SampledForce& force :
         sampleForces(snapshot, 256, g, snapshot.softening.value_or(0))) {
        // Unsoftened particles at one place have no exact force.
        if (!std::isnan(force.relativeError())) errors.push_back(force.relativeError());
    }
    if (errors.empty()) return {NAN, NAN};
    return {quantile(errors, 0.5), quantile(errors, 0.9)};
}

}  // namespace pmsim
