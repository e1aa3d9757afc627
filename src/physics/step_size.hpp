#pragma once

#include <algorithm>
#include <cmath>

namespace pmsim {

/// The automatic time step, from what each force says of itself. It depends only on the present
/// state, so a resumed run takes the same steps.
struct StepLimits {
    /// Whether single encounters matter: without softening, or among a few bodies.
    bool followsEncounters = false;

    /// Whether each force adds a bound to `acceleration`, as on a mesh, whose sweep stores none.
    /// Otherwise that is the largest of their sum.
    bool addsBounds = false;

    double resolution = 0;  ///< The length that gravity is resolved to; 0 if unsoftened.
    double acceleration = 0;
    double encounterRateSquared = 0;  ///< Of the shortest fly-by or free fall.
    double patternRateSquared = 0;    ///< Of the fastest change in a potential that turns or grows.

    void noteEncounter(double rateSquared) {
        encounterRateSquared = std::max(encounterRateSquared, rateSquared);
    }

    /// A tenth of the time in which the acceleration carries a particle across the resolution, or a
    /// pattern changes; a hundredth of an encounter, which gives a circular orbit about 600 steps.
    /// Infinity if nothing limits it.
    [[nodiscard]] double longest() const {
        const double crossing = resolution > 0 ? std::sqrt(resolution / acceleration) : INFINITY;
        return std::min({0.1 * crossing, 0.1 / std::sqrt(patternRateSquared),
                         0.01 / std::sqrt(encounterRateSquared)});
    }
};

}  // namespace pmsim
