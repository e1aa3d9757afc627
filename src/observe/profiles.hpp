// Radial profiles of one type of particle. Radii are spherical for the density and the enclosed
// mass, and for the rest cylindrical, about the disc's axis.
#pragma once

#include <cstdint>
#include <vector>

#include "observe/structure.hpp"

namespace pmsim {

/// Equal steps in the radius if they start at 0, and else in its logarithm.
struct RadialBinning {
    double least;
    double most;
    int count;

    /// `place` counts bins, and may lie between them or beyond.
    [[nodiscard]] double radiusAt(double place) const;
    [[nodiscard]] double placeOf(double radius) const;
};

/// What is not defined, as in an empty ring, is NaN.
struct ProfileRow {
    double radius;
    std::int64_t count;
    double density;
    double enclosedMass;  ///< Within the bin's outer edge.
    double surfaceDensity;
    double circularSpeed;  ///< In the plane, from all types and the external potentials.
    double rotation;
    Vec3d dispersion;  ///< Radial, azimuthal and vertical.
    double toomreQ;
    double thickness;  ///< The standard deviation of the height.
    double barAmplitude;
    double barPhase;
};

class Profiler {
public:
    /// `snapshot` must outlive this. `structure` gives the centre, its velocity and the plane.
    Profiler(const Snapshot& snapshot, const Structure& structure);

    /// Logarithmic bins over all but the innermost and outermost few of a type.
    [[nodiscard]] RadialBinning binningFor(int type, int count) const;

    [[nodiscard]] std::vector<ProfileRow> profileOf(int type, const RadialBinning& binning) const;

private:
    /// Calls `add(sums, mass, point in the disc's frame)` for the particles [first, end).
    template <class Sums, class Add>
    std::vector<Sums> sumOver(std::size_t first, std::size_t end, std::size_t bins,
                              const Add& add) const;

    /// The mean potential round a circle in the plane; NaN if the units are unknown.
    [[nodiscard]] double potentialAt(double radius) const;

    /// The mean of R dphi/dR about `radius`.
    [[nodiscard]] double circularSpeedSquared(double radius) const;

    struct Ring {
        double mass, radius, height;
    };

    const Snapshot& snapshot_;
    Structure structure_;
    std::vector<Ring> rings_;  ///< All the mass, spread round the axis.
};

}  // namespace pmsim
