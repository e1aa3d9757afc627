#include "plan/dense_regions.hpp"

#include "fft/fourier_mesh.hpp"
#include "physics/assignment.hpp"

namespace pmsim {
namespace {

/// Blocks are wider only in the largest windows.
constexpr int narrowestBlock = 4;
constexpr int mostBlocks = 1 << 18;

/// However heavy they are: no mesh resolves a single body.
constexpr double fewestInDenseBlock = 4;

/// A small clump may straddle eight blocks, none of which is dense. If `block` is the fullest of
/// those, this gives what they hold above the background; otherwise 0.
double clumpAt(const MeshView<const double>& counts, const Int3& block) {
    Int3 toward{};
    double surroundings = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (block[axis] == 0 || block[axis] == counts.cells[axis] - 1) return 0;
        Int3 step{};
        step[axis] = 1;
        const double below = counts[block - step];
        const double above = counts[block + step];
        if (std::max(below, above) > counts[block]) return 0;
        toward[axis] = above > below ? 1 : -1;
        surroundings += std::min(below, above) / 3;
    }
    double excess = 0;
    Cloud<Cic>::forEachOffset([&](const Int3& offset) {
        excess += counts[block + productOf(offset, toward)] - surroundings;
    });
    return counts[block] > 3 * surroundings ? excess : 0;
}

}  // namespace

std::vector<CellRange> denseBlocks(const ParticleStats& stats, const LevelGrid& grid,
                                   const CellRange& window, double threshold) {
    const auto blocksOf = [&](int side) {
        const Int3 extent = window.sides().as<int>();
        return Int3{divideRoundingUp(extent.x, side), divideRoundingUp(extent.y, side),
                    divideRoundingUp(extent.z, side)};
    };
    int side = narrowestBlock;
    while (volume(blocksOf(side)) > mostBlocks) ++side;
    const Int3 blocks = blocksOf(side);
    const double enough = threshold * side * side * side;
    const std::vector<double> counts = stats(tally::Blocks{
        grid.placeOf(window.first), 1 / (side * grid.cell), blocks, enough / fewestInDenseBlock});

    std::vector<CellRange> dense;
    for (std::int64_t n = 0; n < std::ssize(counts); ++n) {
        if (counts[n] < enough / 8) continue;
        const Int3 block = nodeOf(n, blocks);
        const double count =
            counts[n] > 2 * enough
                ? counts[n]
                : std::max(counts[n],
                           clumpAt(MeshView<const double>::dense(counts.data(), blocks), block));
        if (count < enough) continue;
        const Cells first = window.first + (block * side).as<std::int64_t>();
        const CellRange range{first, first + Cells{side, side, side}, count / enough};
        if (!dense.empty() && dense.back().end + Cells{0, 0, side} == range.end) {
            dense.back().absorb(range);
        } else {
            dense.push_back(range);
        }
    }
    return dense;
}

}  // namespace pmsim
