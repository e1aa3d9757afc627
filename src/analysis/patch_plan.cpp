#include "analysis/patch_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "stepper/fourier_mesh.hpp"
#include "stepper/pencil_convolution.hpp"

namespace pmsim {
namespace {

// Lengths here are in the cells of the mesh that is being refined.

/// Few enough that a patch seldom changes its size, and all quick to transform. In a smaller one
/// the taper would lie so near a cusp as to bias its force by 0.5%.
constexpr std::array usualSides{32, 40, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512};
constexpr int leastSide = 16;

/// Beyond the dense region lie a patch's taper and guard cells.
constexpr int rim = (taperCells + patchGuardCells) / 2;

/// As many as a GPU counts in shared memory.
constexpr int mostBlocks = 8192;
constexpr int narrowestBlock = 4;

/// A new patch needs this much more than the density that keeps one, so that none flickers.
constexpr double excessToAppear = 1.5;

struct CellRange {
    Int3 first, end;
    double peak = 0;  ///< The highest density in it, over the threshold.

    [[nodiscard]] bool overlaps(const CellRange& other) const {
        return first.x < other.end.x && first.y < other.end.y && first.z < other.end.z &&
               other.first.x < end.x && other.first.y < end.y && other.first.z < end.z;
    }

    void absorb(const CellRange& other) {
        for (int axis = 0; axis < 3; ++axis) {
            first[axis] = std::min(first[axis], other.first[axis]);
            end[axis] = std::max(end[axis], other.end[axis]);
        }
        peak = std::max(peak, other.peak);
    }
};

/// Where a patch may lie: in a patch, it keeps off the start of the taper.
CellRange roomIn(const PmConfig& mesh) {
    const Int3 clearance = Int3{1, 1, 1} * (mesh.guardCells() + (mesh.level > 0 ? 2 : 0));
    return {clearance, mesh.cells - clearance};
}

bool canBeRefined(const PmConfig& mesh) {
    const double rounding = std::numeric_limits<float>::epsilon() * (norm(mesh.centre) + mesh.box);
    return !mesh.isLastLevel() && mesh.finestSpacing() > 200 * rounding;
}

int sideFor(int wanted, int room) {
    const auto* const usual = std::ranges::lower_bound(usualSides, wanted);
    int side = std::min(room, usual == usualSides.end() ? usualSides.back() : *usual);
    while (!isFftFriendly(2 * side)) --side;
    return side;
}

/// Finds the patches for one mesh.
class Refiner {
public:
    Refiner(const PmConfig& mesh, std::span<const PmConfig> before)
        : mesh_(mesh), room_(roomIn(mesh)) {
        for (const PmConfig& patch : before) {
            if (patch.level != mesh.level + 1) continue;
            const Vec3d corner = (patch.origin() - mesh.origin()) * (1 / mesh.finestSpacing());
            const Int3 first = (corner + Vec3d{0.5, 0.5, 0.5}).as<int>();
            former_.push_back({first, first + (patch.cells.as<double>() * 0.5).as<int>()});
        }
    }

    [[nodiscard]] std::vector<CellRange> patches(const Census& census, double threshold) const {
        std::vector<CellRange> dense;
        for (const CellRange& block : denseBlocks(census, threshold))
            addMerging(block, dense, std::identity{});
        std::erase_if(dense, [&](const CellRange& range) {
            return range.peak < excessToAppear && formerAt(range) == nullptr;
        });

        std::vector<CellRange> apart;
        const auto fit = [&](const CellRange& range) { return fitted(range); };
        for (const CellRange& range : dense) addMerging(range, apart, fit);
        std::ranges::transform(apart, apart.begin(), fit);
        return apart;
    }

private:
    /// Adds `range` to `ranges`, and merges until none overlap when they are `widened`.
    template <class Widen>
    static void addMerging(CellRange range, std::vector<CellRange>& ranges, const Widen& widened) {
        for (auto other = ranges.begin(); other != ranges.end();) {
            if (widened(range).overlaps(widened(*other))) {
                range.absorb(*other);
                ranges.erase(other);
                other = ranges.begin();
            } else {
                ++other;
            }
        }
        ranges.push_back(range);
    }

    /// Each with its rim.
    [[nodiscard]] std::vector<CellRange> denseBlocks(const Census& census, double threshold) const {
        const Int3 extent = room_.end - room_.first - Int3{rim, rim, rim};
        const auto blocksOf = [&](int side) {
            return Int3{divideRoundingUp(extent.x, side), divideRoundingUp(extent.y, side),
                        divideRoundingUp(extent.z, side)};
        };
        int side = narrowestBlock;
        while (volume(blocksOf(side)) > mostBlocks) ++side;
        const Int3 blocks = blocksOf(side);
        const Int3 corner = ((mesh_.cells - blocks * side).as<double>() * 0.5).as<int>();
        const double cell = mesh_.finestSpacing();
        const std::vector<double> counts = census(
            tally::Blocks{mesh_.origin() + corner.as<double>() * cell, 1 / (side * cell), blocks});

        const double enough = threshold * side * side * side;
        std::vector<CellRange> dense;
        for (std::int64_t n = 0; n < std::ssize(counts); ++n) {
            if (counts[n] < enough) continue;
            const Int3 first = corner + nodeOf(n, blocks) * side - Int3{rim, rim, rim};
            dense.push_back({first, first + Int3{1, 1, 1} * (side + 2 * rim), counts[n] / enough});
        }
        return dense;
    }

    [[nodiscard]] const CellRange* formerAt(const CellRange& range) const {
        const auto former = std::ranges::find_if(
            former_, [&](const CellRange& patch) { return patch.overlaps(range); });
        return former == former_.end() ? nullptr : &*former;
    }

    /// The patch that covers `range`, or as much of its middle as there is room for.
    [[nodiscard]] CellRange fitted(const CellRange& range) const {
        const CellRange* former = formerAt(range);
        CellRange patch{};
        for (int axis = 0; axis < 3; ++axis) {
            const int needed = range.end[axis] - range.first[axis];
            const int had = former != nullptr ? former->end[axis] - former->first[axis] : 0;
            const int wanted = had >= needed - 2 && had <= 1.5 * needed ? had : needed;
            const int side = sideFor(wanted, room_.end[axis] - room_.first[axis]);
            patch.first[axis] = std::clamp((range.first[axis] + range.end[axis] - side) / 2,
                                           room_.first[axis], room_.end[axis] - side);
            patch.end[axis] = patch.first[axis] + side;
        }
        return patch;
    }

    const PmConfig& mesh_;
    CellRange room_;
    std::vector<CellRange> former_;
};

/// Gives nothing if the patches pass their limits.
std::optional<std::vector<Patch>> planAbove(double threshold, const Census& census,
                                            PmConfig outermost, std::span<const PmConfig> before) {
    Nesting& nesting = outermost.nesting;
    nesting.patches.clear();
    std::int64_t cells = 0;
    for (int parent = 0; parent <= std::ssize(nesting.patches); ++parent) {
        const PmConfig mesh = outermost.meshes()[parent];
        if (!canBeRefined(mesh)) continue;
        for (const CellRange& range : Refiner(mesh, before).patches(census, threshold)) {
            nesting.patches.push_back({parent, range.first, (range.end - range.first) * 2});
            cells += volume(nesting.patches.back().cells);
        }
        if (cells > nesting.mostCells || nesting.patches.size() > maxPatches) return std::nullopt;
    }
    return nesting.patches;
}

}  // namespace

std::vector<Patch> planPatches(const Census& census, const PmConfig& mesh,
                               std::span<const PmConfig> before) {
    for (double threshold = mesh.nesting.refineAbove;; threshold *= 2) {
        if (auto patches = planAbove(threshold, census, mesh, before)) return *std::move(patches);
    }
}

bool patchesFit(const PmConfig& mesh) {
    PmConfig checked = mesh;
    checked.nesting.patches.clear();
    int lastParent = 0;
    for (const Patch& patch : mesh.nesting.patches) {
        if (patch.parent < lastParent || patch.parent > std::ssize(checked.nesting.patches))
            return false;
        lastParent = patch.parent;
        const CellRange room = roomIn(checked.meshes()[patch.parent]);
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
