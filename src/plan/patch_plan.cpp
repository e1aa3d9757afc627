// A plan takes three passes. Down the levels, it finds the dense regions. Up them, it gives each a
// patch that also holds the finer patches in it. Down again, it fits those into the outermost mesh.
#include "plan/patch_plan.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "fft/pencil_convolution.hpp"
#include "plan/dense_regions.hpp"

namespace pmsim {
namespace {

// Lengths here are in the cells of the level that is being refined.

/// Few enough that a patch seldom changes its size, and all quick to transform. In a smaller one
/// the taper would lie so near a cusp as to bias its force by 0.5%.
constexpr std::array usualSides{32,  40,  48,  64,  72,  80,  96,  108, 128,
                                144, 160, 192, 216, 256, 320, 384, 512};
constexpr int leastSide = 16;

/// Beyond the dense region lie a patch's taper and guard cells.
constexpr int rim = (taperCells + patchGuardCells) / 2;

/// A patch keeps off the start of its parent's taper.
constexpr int clearance = patchGuardCells + 2;

/// A new patch needs this much more than the density that keeps one, so that none flickers.
constexpr double excessToAppear = 1.5;

using Ranges = std::vector<CellRange>;

/// Where a patch may lie in a mesh whose corner is at `first`.
CellRange roomIn(const PmConfig& mesh, const Cells& first) {
    return CellRange{first, first + mesh.cells.as<std::int64_t>()}.widened(
        mesh.level > 0 ? -clearance : -mesh.guardCells());
}

int sideFor(std::int64_t wanted, std::int64_t room) {
    const auto* const usual = std::ranges::lower_bound(usualSides, wanted);
    auto side = static_cast<int>(
        std::min<std::int64_t>(room, usual == usualSides.end() ? usualSides.back() : *usual));
    while (!isFftFriendly(2 * side)) --side;
    return side;
}

template <class Fit>
Ranges fitApart(const Ranges& ranges, const Fit& fitted) {
    Ranges apart;
    for (const CellRange& range : ranges) addMerging(range, apart, fitted);
    std::ranges::transform(apart, apart.begin(), fitted);
    return apart;
}

class Planner {
public:
    Planner(PmConfig outermost, std::span<const PmConfig> before)
        : mesh_(std::move(outermost)), former_(maxLevels) {
        mesh_.nesting.patches.clear();
        for (const PmConfig& patch : before) {
            if (patch.level == 0) continue;
            const LevelGrid grid = gridOf(patch.level - 1);
            const Vec3d corner = (patch.origin() - grid.origin) * (1 / grid.cell);
            const Cells first{std::llround(corner.x), std::llround(corner.y),
                              std::llround(corner.z)};
            former_[patch.level - 1].push_back(
                {first, first + (patch.cells.as<double>() * 0.5).as<std::int64_t>()});
        }
    }

    /// Gives nothing if the patches pass their limits.
    std::optional<PatchPlan> planAbove(double threshold, const ParticleStats& stats) && {
        if (!findDense(threshold, stats)) return std::nullopt;
        holdFinerPatches();
        if (!place()) return std::nullopt;
        return PatchPlan{mesh_.nesting.patches, threshold, roundingBinds_};
    }

private:
    [[nodiscard]] LevelGrid gridOf(int level) const {
        const double cell = std::ldexp(mesh_.finestSpacing(), -level);
        const double shift = mesh_.patchShift() * (mesh_.finestSpacing() - cell);
        return {mesh_.origin() + Vec3d{shift, shift, shift}, cell};
    }

    bool findDense(double threshold, const ParticleStats& stats) {
        Ranges windows{{{}, mesh_.cells.as<std::int64_t>()}};
        std::size_t count = 0;
        for (int level = 0; !windows.empty() && !mesh_.isLastLevel(level); ++level) {
            const LevelGrid grid = gridOf(level);
            Ranges& dense = wanted_.emplace_back();
            for (const CellRange& window : std::exchange(windows, {})) {
                for (const CellRange& block : denseBlocks(stats, grid, window, threshold))
                    addMerging(block.widened(rim), dense, std::identity{});
                if (count + dense.size() > maxPatches) return false;
            }
            std::erase_if(dense, [&](const CellRange& range) {
                return (range.peak < excessToAppear && formerAt(level, range) == nullptr) ||
                       isLostInRounding(grid, range);
            });
            count += dense.size();
            for (const CellRange& range : dense) {
                if (volume(range.sides().as<int>()) > mesh_.nesting.mostCells / 8) return false;
                windows.push_back(
                    CellRange{range.first + range.first, range.end + range.end}.widened(-4));
            }
        }
        return true;
    }

    bool isLostInRounding(const LevelGrid& grid, const CellRange& range) {
        const double farthest =
            std::max(norm(grid.placeOf(range.first)), norm(grid.placeOf(range.end)));
        const bool lost = grid.cell <= 200 * std::numeric_limits<float>::epsilon() * farthest;
        roundingBinds_ = roundingBinds_ || lost;
        return lost;
    }

    void holdFinerPatches() {
        constexpr std::int64_t far = std::int64_t{1} << 60;
        for (auto level = static_cast<int>(wanted_.size()) - 1; level >= 0; --level) {
            wanted_[level] = fitApart(wanted_[level], [&](const CellRange& range) {
                return fitted(level, range, CellRange{}.widened(far));
            });
            if (level == 0) break;
            for (const CellRange& finer : wanted_[level]) {
                const auto [first, end, peak] = finer.widened(clearance);
                wanted_[level - 1].push_back(
                    {{first.x >> 1, first.y >> 1, first.z >> 1},
                     {(end.x + 1) >> 1, (end.y + 1) >> 1, (end.z + 1) >> 1}});
            }
        }
    }

    bool place() {
        std::vector<Patch>& patches = mesh_.nesting.patches;
        std::vector<Cells> corners{{}};
        std::int64_t cells = 0;
        for (int parent = 0; parent <= std::ssize(patches); ++parent) {
            const PmConfig mesh = mesh_.meshes()[parent];
            if (mesh.level >= std::ssize(wanted_)) continue;
            const CellRange room = roomIn(mesh, corners[parent]);
            Ranges inside = wanted_[mesh.level];
            std::erase_if(inside, [&](const CellRange& range) { return !range.overlaps(room); });
            for (const CellRange& range : fitApart(
                     inside, [&](const CellRange& one) { return fitted(mesh.level, one, room); })) {
                patches.push_back({parent, (range.first - corners[parent]).as<int>(),
                                   range.sides().as<int>() * 2});
                corners.push_back(range.first + range.first);
                cells += volume(patches.back().cells);
            }
            if (cells > mesh_.nesting.mostCells || patches.size() > maxPatches) return false;
        }
        return true;
    }

    [[nodiscard]] const CellRange* formerAt(int level, const CellRange& range) const {
        const auto former = std::ranges::find_if(
            former_[level], [&](const CellRange& patch) { return patch.overlaps(range); });
        return former == former_[level].end() ? nullptr : &*former;
    }

    /// The patch that covers `range`, or as much of its middle as there is `room` for.
    [[nodiscard]] CellRange fitted(int level, const CellRange& range, const CellRange& room) const {
        const CellRange* former = formerAt(level, range);
        CellRange patch{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t needed = range.sides()[axis];
            const std::int64_t had = former != nullptr ? former->sides()[axis] : 0;
            const int side =
                sideFor(had >= needed && 3 * had <= 4 * needed ? had : needed, room.sides()[axis]);
            patch.first[axis] = std::clamp((range.first[axis] + range.end[axis] - side) >> 1,
                                           room.first[axis], room.end[axis] - side);
            patch.end[axis] = patch.first[axis] + side;
        }
        return patch;
    }

    PmConfig mesh_;
    std::vector<Ranges> former_, wanted_;  ///< By the level that they refine.
    bool roundingBinds_ = false;
};

}  // namespace

std::string PatchPlan::shortfall(const Nesting& wanted) const {
    if (refinedAbove > wanted.refineAbove) {
        return fmt::format(
            "To keep within {} patches and gravity.patch_cells, cells are refined only above {:g} "
            "particles, so small clumps may dissolve.",
            maxPatches, refinedAbove);
    }
    return roundingBinds ? "Single precision cannot place finer cells this far from the origin. "
                           "Move the system nearer."
                         : "";
}

PatchPlan planPatches(const ParticleStats& stats, const PmConfig& mesh,
                      std::span<const PmConfig> before) {
    for (double threshold = mesh.nesting.refineAbove;; threshold *= 2)
        if (auto plan = Planner(mesh, before).planAbove(threshold, stats)) return *std::move(plan);
}

bool patchesFit(const PmConfig& mesh) {
    PmConfig checked = mesh;
    checked.nesting.patches.clear();
    int lastParent = 0;
    for (const Patch& patch : mesh.nesting.patches) {
        if (patch.parent < lastParent || patch.parent > std::ssize(checked.nesting.patches))
            return false;
        lastParent = patch.parent;
        const CellRange room = roomIn(checked.meshes()[patch.parent], {});
        for (int axis = 0; axis < 3; ++axis) {
            const int side = patch.cells[axis] / 2;
            if (side < leastSide || side > usualSides.back() || !isFftFriendly(patch.cells[axis]) ||
                patch.corner[axis] < room.first[axis] || patch.corner[axis] > room.end[axis] - side)
                return false;
        }
        checked.nesting.patches.push_back(patch);
    }
    return mesh.nesting.patches.size() <= maxPatches;
}

}  // namespace pmsim
