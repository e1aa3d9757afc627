#include "observe/force_check.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "observe/sample.hpp"
#include "particles/mass_range.hpp"
#include "physics/external_field.hpp"

namespace pmsim {
namespace {

/// Up to `most` of the heaviest bodies, of those that are far heavier than the mean.
std::set<std::size_t> heaviestOf(const Snapshot& snapshot, std::size_t most) {
    struct Weighed {
        double mass;
        std::size_t index;
    };
    const auto keepHeaviest = [&](std::vector<Weighed>& bodies) {
        std::ranges::stable_sort(bodies, std::greater{}, &Weighed::mass);
        bodies.resize(std::min(bodies.size(), most));
    };
    const double least = 10 * massRangeOf(snapshot).mean();
    std::vector<Weighed> bodies;
    std::visit(
        [&](const auto& particles) {
            for (std::size_t i = 0; i < particles.size(); ++i)
                if (particles.mass[i] > least)
                    bodies.push_back({particles.mass[i], snapshot.firstHeld + i});
        },
        snapshot.particles);
    keepHeaviest(bodies);
    bodies = snapshot.ranks.concatenate(bodies);
    keepHeaviest(bodies);
    std::set<std::size_t> indices;
    for (const Weighed& body : bodies) indices.insert(body.index);
    return indices;
}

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
    const std::set<std::size_t> heaviest =
        heaviestOf(snapshot, std::min<std::size_t>(sampleSize / 10, 8));
    const std::vector<std::size_t> sample = filledUp(heaviest, sampleSize, snapshot);
    const std::vector<Vec3d> positions = positionsAt(snapshot, sample);
    const std::vector<Vec3d> exact =
        summer({snapshot, softening, gravitationalConstant, sample, positions});
    const std::vector<Vec3d> computed = vectorsAt(
        snapshot, sample, [](const auto& set, std::size_t i) { return set.acceleration[i]; });
    std::vector<SampledForce> forces(sample.size());
    for (std::size_t n = 0; n < sample.size(); ++n) {
        forces[n] = {.type = snapshot.typeOf(sample[n]),
                     .isHeavy = heaviest.contains(sample[n]),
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
        // Unsoftened particles at one place have no exact force.
        if (!std::isnan(force.relativeError())) errors.push_back(force.relativeError());
    }
    if (errors.empty()) return {NAN, NAN};
    return {quantile(errors, 0.5), quantile(errors, 0.9)};
}

}  // namespace pmsim
