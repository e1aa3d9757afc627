#pragma once

#include "core/vec3.hpp"

namespace pmsim {

/// A mesh with cells half as wide as its parent's, over part of it.
struct Patch {
    int parent;   ///< 0 is the outermost mesh, and n the n-th patch.
    Int3 corner;  ///< In the parent's cells.
    Int3 cells;

    bool operator==(const Patch&) const = default;
};

}  // namespace pmsim
