#pragma once

#include <cstddef>
#include <vector>

#include "run/device.hpp"

namespace pmsim {

struct SampledForce {
    Vec3d position;
    Vec3d computed;
    Vec3d exact;

    /// 0 where both vanish, as on a lone particle.
    [[nodiscard]] double relativeError() const;
};

/// The accelerations of a sample of particles, from `stepper` and from double-precision direct
/// summation with the given G and softening. `snapshot` is the one that the stepper was made from.
std::vector<SampledForce> sampleForces(Stepper& stepper, Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, double softening);

}  // namespace pmsim
