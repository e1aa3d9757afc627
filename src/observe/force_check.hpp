#pragma once

#include <cstddef>
#include <vector>

#include "gravity/exact/exact_query.hpp"

namespace pmsim {

struct SampledForce {
    int type;
    bool isHeavy;  ///< Whether it is in the sample for its mass.
    Vec3d position;
    Vec3d computed;
    Vec3d exact;

    /// 0 where both vanish, as on a lone particle.
    [[nodiscard]] double relativeError() const;
};

/// The accelerations that `snapshot` has for a sample of its particles, and those from summation in
/// double precision with the given G and softening, external potentials included. The sample has
/// some of each type, however rare, and the heaviest bodies.
std::vector<SampledForce> sampleForces(const Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, const Softening& softening,
                                       ExactSummer summer);

/// The rms error over the rms force. It means more than relative errors do in a nearly uniform box,
/// where forces all but cancel.
double errorOverRmsForce(const std::vector<SampledForce>& forces);

/// Quantiles of the relative error, in a sample that is quick beside writing a snapshot.
struct ForceError {
    /// Above this median, an automatic mesh is too coarse.
    static constexpr double acceptable = 0.05;

    double median;
    double ninetieth;

    /// It is also too coarse if a tenth of the particles have lost half their force, as those of
    /// unresolved satellites have.
    [[nodiscard]] bool isTooLarge() const { return median > acceptable || ninetieth > 0.5; }

    /// Of the accelerations in `snapshot`, with the softening that it names.
    static ForceError of(const Snapshot& snapshot, ExactSummer summer);
};

}  // namespace pmsim
