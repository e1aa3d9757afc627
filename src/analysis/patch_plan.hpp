#pragma once

#include <span>
#include <vector>

#include "stepper/pm_config.hpp"
#include "stepper/tallies.hpp"

namespace pmsim {

/// An isolated mesh needs this many cells a side to hold a patch.
inline constexpr int minCellsToNest = 24;

/// Patches for `mesh`, level by level, over wherever a cell has more particles than its nesting
/// allows and is wider than the softening calls for. If they would pass its limits, only the
/// denser places get them. Those that are where one of the meshes `before` was keep its size if
/// they can.
std::vector<Patch> planPatches(const Census& census, const PmConfig& mesh,
                               std::span<const PmConfig> before = {});

/// Whether each patch has a size that `planPatches` gives, and lies inside an earlier mesh.
bool patchesFit(const PmConfig& mesh);

}  // namespace pmsim
