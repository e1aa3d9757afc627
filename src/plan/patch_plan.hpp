#pragma once

#include <span>
#include <string>
#include <vector>

#include "gravity/pm/pm_config.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// An isolated mesh needs this many cells a side to hold a patch.
inline constexpr int minCellsToNest = 24;

struct PatchPlan {
    std::vector<Patch> patches;
    double refinedAbove = 0;     ///< More than was asked for, if the patches had to be fewer.
    bool roundingBinds = false;  ///< Single precision could not place a finer patch that is due.

    /// What held the patches back, with the remedy; empty if nothing did.
    [[nodiscard]] std::string shortfall(const Nesting& wanted) const;
};

/// Patches for `mesh`, level by level, over wherever a cell has more particles than its nesting
/// allows and is wider than the softening calls for. If they would pass its limits, only the
/// denser places get them. Those that are where one of the meshes `before` was keep its size if
/// they can.
PatchPlan planPatches(const ParticleStats& stats, const PmConfig& mesh,
                      std::span<const PmConfig> before = {});

/// Whether each patch has a size that `planPatches` gives, and lies inside an earlier mesh.
bool patchesFit(const PmConfig& mesh);

}  // namespace pmsim
