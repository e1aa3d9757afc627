// Properties of a system as a whole, from which defaults are chosen and mistakes are caught.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "particles/bodies.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// With open boundaries and no softening. The potential energy of many particles is estimated from
/// a sample, to a few per cent.
struct Bulk {
    double mass = 0;
    double kinetic = 0;         ///< About the centre of mass.
    double potentialOverG = 0;  ///< Negative, or 0 for a single body.
    Vec3d lowest{}, highest{};  ///< The corners of the box that just holds all particles.

    static Bulk of(const Snapshot& snapshot);

    /// 2 K / |W|, which is 1 in equilibrium; none for a single body.
    [[nodiscard]] std::optional<double> virialRatio(double gravitationalConstant) const;

    /// sqrt(R^3 / G M), with the virial radius R = G M^2 / 2 |W| but no larger than the system;
    /// none if nothing pulls.
    [[nodiscard]] std::optional<double> dynamicalTime(double gravitationalConstant) const;
};

/// The median distance from a massive particle to the nearest other place with mass, in a sample.
double typicalSpacing(const Snapshot& snapshot);

/// The indices of two particles at exactly the same place.
std::optional<std::pair<std::size_t, std::size_t>> findCoincident(const Snapshot& snapshot,
                                                                  const TypeSelection& among);

}  // namespace pmsim
