#pragma once

#include <cstdint>

#include "core/snapshot.hpp"
#include "models/recipe.hpp"

namespace pmsim {

/// The components in joint equilibrium, at rest about the origin. Rigid ones become the snapshot's
/// external potentials. Galaxies of one seed differ if their `number`s do. Throws an InputError if
/// the model has no equilibrium.
Snapshot makeGalaxy(const GalaxyModel& model, const Units& units, std::uint64_t seed,
                    std::uint64_t number, const Ranks& ranks);

}  // namespace pmsim
