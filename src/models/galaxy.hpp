#pragma once

#include <cstdint>

#include "models/recipe.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// The components in joint equilibrium, at rest about the origin. Rigid ones become the snapshot's
/// external potentials. Galaxies of one seed differ if their `number`s do. Throws an InputError if
/// the model has no equilibrium.
Snapshot makeGalaxy(const GalaxyModel& model, const Units& units, std::uint64_t seed,
                    std::uint64_t number, const Ranks& ranks);

}  // namespace pmsim
