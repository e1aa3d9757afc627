#include "observe/force_check.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "observe/sample.hpp"
#include "particles/mass_range.hpp"
#include "physics/external_field.hpp"

namespace pmsim {
namespace {

/// Adds to `sample` until it is of that size, with no type under a tenth of it.
std::vector<std::size_t> filledUp(std::set<std::size_t> sample, std::size_t size,
                                  const Snapshot& snapshot) {
    for (int type = 0; type < particleTypeCount; ++type) {
        if (snapshot.countByType[type] > snapshot.size() / 5) continue;
        for (const std::size_t i : sampleIndices(snapshot.countByType[type], size / 10))
            sample.insert(snapshot.firstOfType(type) + i);
    }
    for (const std::size_t count : {size - sample.size(), size}) {
        for (const std::size_t i : sampleIndices(snapshot.size(), count))
            if (sample.size() < size) sample.insert(i);
    }
    return {sample.begin(), sample.end()};
}

}  // namespace

std::vector<SampledForce> sampleForces(const Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, const Softening& softening,
                                       ExactSummer summer) {
    const auto external =
        ExternalField<double>::at(snapshot.time, snapshot.external, gravitationalConstant);
    const std::vector<std::size_t> heaviest = heaviestAbove(
        10 * massRangeOf(snapshot).mean(), std::min<std::size_t>(sampleSize / 10, 8), snapshot);
    const std::vector<std::size_t> sample =
        filledUp({heaviest.begin(), heaviest.end()}, sampleSize, snapshot);
    const std::vector<Vec3d> positions = positionsAt(snapshot, sample);
    const std::vector<Vec3d> exact =
        summer({snapshot, softening, gravitationalConstant, sample, positions});
    const std::vector<Vec3d> computed = vectorsAt(
        snapshot, sample, [](const auto& set, std::size_t i) { return set.acceleration[i]; });
    std::vector<SampledForce> forces(sample.size());
    for (std::size_t n = 0; n < sample.size(); ++n) {
        forces[n] = {.type = snapshot.typeOf(sample[n]),
                     .isHeavy = std::ranges::count(heaviest, sample[n]) > 0,
                     .position = positions[n],
                     .computed = computed[n],
                     .exact = exact[n] + external.gravityAt(positions[n]).acceleration};
    }
    return forces;
}

double SampledForce::relativeError() const {
    return computed == exact ? 0 : norm(computed - exact) / norm(exact);
}

double errorOverRmsForce(const std::vector<SampledForce>& forces) {
    double errors = 0;
    double sizes = 0;
    for (const SampledForce& force : forces) {
        errors += square(norm(force.computed - force.exact));
        sizes += square(norm(force.exact));
    }
    return errors == 0 ? 0 : std::sqrt(errors / sizes);
}

ForceError ForceError::of(const Snapshot& snapshot, ExactSummer summer) {
    const double g = snapshot.gravitationalConstant();
    std::vector<double> errors;
    for (const SampledForce& force :
         sampleForces(snapshot, 256, g, snapshot.softening.value_or(Softening{}), summer)) {
        // Unsoftened particles at one place have no exact force, and a lone one has none.
        if (std::isfinite(force.relativeError())) errors.push_back(force.relativeError());
    }
    if (errors.empty()) return {NAN, NAN};
    return {quantile(errors, 0.5), quantile(errors, 0.9)};
}

}  // namespace pmsim
