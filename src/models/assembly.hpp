#pragma once

#include <cstdint>
#include <span>

#include "core/rotation.hpp"
#include "models/recipe.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// One member's particles, in their own units, and their centre.
struct Part {
    Snapshot snapshot;
    PhasePoint centre;
};

/// Turns each part and puts it in its place, in the recipe's units. Within a type, particles stand
/// in the order of the parts.
Snapshot assemble(const Recipe& recipe, std::span<const Part> parts);

/// The components in joint equilibrium, at rest about the origin. Rigid ones become the snapshot's
/// external potentials. Galaxies of one seed differ if their `number`s do. Throws an InputError if
/// the model has no equilibrium.
Snapshot makeGalaxy(const GalaxyModel& model, const Units& units, std::uint64_t seed,
                    std::uint64_t number, const Ranks& ranks);

}  // namespace pmsim
