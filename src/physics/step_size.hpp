// The automatic time step. It depends only on the present state, so a resumed run takes the same
// steps. The rules give infinity where nothing limits the step.
#pragma once

#include <cmath>

namespace pmsim {

/// A tenth of the time scale on which the largest acceleration carries a particle across the
/// length that gravity is resolved to.
inline double stepForAcceleration(double resolution, double largestAcceleration) {
    return 0.1 * std::sqrt(resolution / largestAcceleration);
}

/// A hundredth of the shortest fly-by or free-fall time: about 600 steps for a circular orbit.
inline double stepForEncounters(double largestRateSquared) {
    return 0.01 / std::sqrt(largestRateSquared);
}

/// A tenth of the time in which a turning potential changes.
inline double stepForPattern(double rateSquared) {
    return 0.1 / std::sqrt(rateSquared);
}

}  // namespace pmsim
