// The shape of a galaxy or cluster, found by tallies on whichever device holds its particles.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/rotation.hpp"
#include "particles/snapshot.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// The densest part of the particles of `types`, by shrinking spheres, each about the centre of
/// mass of the one before, until a twentieth of their mass is left. Of two like clumps it finds
/// one. `box` is 0 if isolated.
Vec3d findCentre(const ParticleStats& stats, double box, const TypeSelection& types = {});

struct Motion {
    Vec3d mean;
    Vec3d rms;  ///< Along each axis.
};

/// The velocity of the mass within `radius` of `centre`; of all of it if there is none.
Motion motionWithin(const ParticleStats& stats, const Vec3d& centre, double radius);

/// The disc's particles, or else the stars, or else all.
TypeSelection discOf(const Snapshot& snapshot);

struct Structure {
    static constexpr std::array massFractions{0.1, 0.25, 0.5, 0.75, 0.9};

    Vec3d centre{};
    std::array<double, massFractions.size()> lagrangianRadii{};

    // The rest is of the disc, within its half-mass radius.
    double discRadius = 0;
    Vec3d velocity{};
    Rotation plane;                      ///< Takes z to the disc's axis.
    std::array<double, 4> amplitudes{};  ///< |mean of exp(i m phi)|, for m = 1 to 4.
    double barPhase = 0;                 ///< In radians from the plane's x axis, within pi / 2.
    double patternSpeed = 0;             ///< Positive if anticlockwise seen from +z.

    /// With all types as the `disc`, its plane is taken to be z = 0, since a sphere has none.
    static Structure about(const Vec3d& centre, const ParticleStats& stats, double box,
                           const TypeSelection& disc);

    /// About the disc's centre.
    static Structure of(const ParticleStats& stats, double box, const TypeSelection& disc) {
        return about(findCentre(stats, box, disc), stats, box, disc);
    }

    static std::string csvHeading();
    [[nodiscard]] std::string csvRow() const;
};

/// The place, in bins, below which that `fraction` of their sum lies.
double placeOfFraction(std::span<const double> bins, double fraction);

struct Region {
    Vec3d centre;
    Vec3d sides;
};

/// How the mass is spread along each axis.
class Spread {
public:
    /// It is sharpest near `around`, and sees from 2^-16 to 2^16 times `scale`.
    Spread(const ParticleStats& stats, const Vec3d& around, double scale);

    /// The region that leaves `tail` of the mass beyond each of its faces.
    [[nodiscard]] Region without(double tail) const;

    /// The same, with room to move.
    [[nodiscard]] Region toCover(double tail) const;

private:
    Vec3d around_;
    tally::LogBins bins_;
    std::vector<double> weights_;
};

}  // namespace pmsim
