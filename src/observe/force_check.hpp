#pragma once

#include <cstddef>
#include <vector>

#include "particles/snapshot.hpp"

namespace pmsim {

struct SampledForce {
    Vec3d position;
    Vec3d computed;
    Vec3d exact;

    /// 0 where both vanish, as on a lone particle.
    [[nodiscard]] double relativeError() const;
};

/// The accelerations that `snapshot` has for a sample of its particles, and those from summation in
/// double precision with the given G and softening, external potentials included.
std::vector<SampledForce> sampleForces(const Snapshot& snapshot, std::size_t sampleSize,
                                       double gravitationalConstant, double softening);

/// Quantiles of the relative error, in a sample that is quick beside writing a snapshot.
struct ForceError {
    /// Above this median, an automatic mesh is too coarse.
    static constexpr double acceptable = 0.05;

    double median;
    double ninetieth;

    /// It is also too coarse if a tenth of the particles have lost half their force, as those of
    /// unresolved satellites have.
    [[nodiscard]] bool isTooLarge() const { return median > acceptable || ninetieth > 0.5; }

    /// Of the accelerations in an isolated `snapshot`, with the softening that it names.
    static ForceError of(const Snapshot& snapshot);
};

}  // namespace pmsim
