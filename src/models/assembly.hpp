#pragma once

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

}  // namespace pmsim
