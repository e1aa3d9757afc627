// Where the particles are dense on one level of nested meshes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "particles/tallies.hpp"

namespace pmsim {

/// Cells of one level, counted from the outermost mesh's corner.
using Cells = Vec3<std::int64_t>;

struct CellRange {
    Cells first, end;
    double peak = 0;  ///< The highest density in it, over the threshold.

    [[nodiscard]] Cells sides() const { return end - first; }

    [[nodiscard]] CellRange widened(std::int64_t by) const {
        return {first - Cells{by, by, by}, end + Cells{by, by, by}, peak};
    }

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

/// Adds `range` to `ranges`, and merges until none overlap once they are `fitted`.
template <class Fit>
void addMerging(CellRange range, std::vector<CellRange>& ranges, const Fit& fitted) {
    for (auto other = ranges.begin(); other != ranges.end();) {
        if (fitted(range).overlaps(fitted(*other))) {
            range.absorb(*other);
            ranges.erase(other);
            other = ranges.begin();
        } else {
            ++other;
        }
    }
    ranges.push_back(range);
}

/// The cells of one level, as if they filled all space.
struct LevelGrid {
    Vec3d origin;
    double cell;

    [[nodiscard]] Vec3d placeOf(const Cells& corner) const {
        return origin + corner.as<double>() * cell;
    }
};

/// The rows of blocks of cells in `window` that have over `threshold` particles a cell.
std::vector<CellRange> denseBlocks(const ParticleStats& stats, const LevelGrid& grid,
                                   const CellRange& window, double threshold);

}  // namespace pmsim
