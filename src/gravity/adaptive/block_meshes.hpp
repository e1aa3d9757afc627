// The mass and the gravity at the nodes of each block, and how they pass to and from bodies and
// between levels.
//
// A block's mass is that of its own bodies alone, on whatever deeper level, and the nodes at its
// faces overlap its neighbours'. Clouds are cubic B-splines. A coarse one is a sum of five fine
// ones, so what is passed up and down is just what a body would have given and felt there.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "gravity/adaptive/block_tree.hpp"

namespace pmsim::adaptive {

/// The nodes along z, and a 0 to fill the last vector.
struct alignas(16) MassRow {
    std::array<float, blockNodes + 1> at;
};

using BlockMass = std::array<std::array<MassRow, blockNodes>, blockNodes>;
using BlockGravity = std::array<Gravity, nodesInBlock>;

PMSIM_HD constexpr int nodeAt(int x, int y, int z) {
    return (x * blockNodes + y) * blockNodes + z;
}

struct BlockMeshes {
    BlockTree tree;
    LevelTaps taps;
    int outermostLevel;     ///< Its blocks are given their gravity. Those above it only lead there.
    BlockMass* mass;        ///< Of each block.
    BlockGravity* gravity;  ///< In each slot: of that level and all coarser ones.
    Gravity* onBodies;

    [[nodiscard]] PMSIM_HD bool storesGravity(const Block& block) const {
        return block.level == outermostLevel || block.children > 0;
    }
};

/// Where a node of a block's window is in the block `step` away; perhaps outside it.
PMSIM_HD constexpr int nodeInNeighbour(int inWindow, int step) {
    return inWindow - windowMargin - blockCells * step;
}

/// The first of the blocks, one or two, that have a node of the window.
PMSIM_HD constexpr int firstNeighbourAt(int inWindow) {
    return (inWindow >= windowMargin + blockNodes - blockCells ? 0 : -1) +
           (inWindow >= windowMargin + blockNodes ? 1 : 0);
}

/// And the last. The outermost nodes of blocks that are two away count for too little to fetch.
PMSIM_HD constexpr int lastNeighbourAt(int inWindow) {
    return (inWindow >= windowMargin ? 0 : -1) + (inWindow >= windowMargin + blockCells ? 1 : 0);
}

/// From sums of Gaussians, with lengths in cells, to gravity.
PMSIM_HD Gravity gravityOf(const Vec3f& slope, float value, float cellsPerLength) {
    return {slope * square(cellsPerLength), -value * cellsPerLength};
}

/// The share that `node` has of a cloud, which is `u` cells from the corner.
PMSIM_HD float cloudWeight(float u, int node) {
    const float distance = std::abs(u - static_cast<float>(node - 1));
    const float outer = larger(2 - distance, 0.0F);
    const float inner = larger(1 - distance, 0.0F);
    return mulAdd(outer * outer, outer * (1.0F / 6), inner * inner * (inner * (-4.0F / 6)));
}

/// The first of the four nodes that have a share, in a block or an octant of so many `cells`.
PMSIM_HD int firstNodeOfCloud(float u, int cells) {
    return std::min(std::max(static_cast<int>(u), 0), cells - 1);
}

/// The share that a node of a parent's octant has of a node of the block there.
PMSIM_HD constexpr float twoScaleWeight(int coarse, int fine) {
    const int squared = square(fine + 1 - 2 * coarse);
    if (squared > 1) return squared == 4 ? 0.125F : 0;
    return squared == 0 ? 0.75F : 0.5F;
}

using OctantRow = std::array<float, octantNodes + 1>;

/// A row of the mass that a block gives its parent's octant.
PMSIM_HD OctantRow passUp(const BlockMass& fine, int x, int y) {
    MassRow sum{};
    for (int i = std::max(2 * x - 3, 0); i < std::min(2 * x + 2, int{blockNodes}); ++i) {
        PMSIM_UNROLL
        for (int n = 0; n < 5; ++n) {
            const int j = 2 * y - 3 + n;
            const int inside = std::min(std::max(j, 0), blockNodes - 1);
            const MassRow row = fine[i][inside];
            const float weight = j == inside ? twoScaleWeight(x, i) * twoScaleWeight(y, j) : 0;
            PMSIM_UNROLL
            for (int k = 0; k <= blockNodes; ++k) sum.at[k] = mulAdd(weight, row.at[k], sum.at[k]);
        }
    }
    OctantRow coarse{};
    PMSIM_UNROLL
    for (int z = 0; z < octantNodes; ++z) {
        PMSIM_UNROLL
        for (int k = 0; k < blockNodes; ++k)
            if (twoScaleWeight(z, k) > 0) coarse[z] += twoScaleWeight(z, k) * sum.at[k];
    }
    return coarse;
}

/// `sum` + `weight` `term`, for a Gravity or a Quad.
PMSIM_HD Gravity addScaled(const Gravity& sum, float weight, const Gravity& term) {
    return {{mulAdd(weight, term.acceleration.x, sum.acceleration.x),
             mulAdd(weight, term.acceleration.y, sum.acceleration.y),
             mulAdd(weight, term.acceleration.z, sum.acceleration.z)},
            mulAdd(weight, term.potential, sum.potential)};
}

#ifndef __CUDACC__
PMSIM_HD Quad addScaled(const Quad& sum, float weight, const Quad& term) {
    return sum + weight * term;
}
#endif

/// Along one axis: what a node of a block takes from `coarseAt` the nodes of its parent's octant.
template <class CoarseAt>
PMSIM_HD auto passDown(int fine, const CoarseAt& coarseAt) {
    const int first = fine / 2;
    auto sum = coarseAt(first) * twoScaleWeight(first, fine);
    sum = addScaled(sum, twoScaleWeight(first + 1, fine), coarseAt(first + 1));
    return fine % 2 == 0 ? sum
                         : addScaled(sum, twoScaleWeight(first + 2, fine), coarseAt(first + 2));
}

/// The mean of a block's `nodes` over a cloud, which is `u` cells from its corner.
template <class Node>
PMSIM_HD Node meanOverCloud(const Node* nodes, const Vec3f& u) {
    const Int3 first{firstNodeOfCloud(u.x, blockCells), firstNodeOfCloud(u.y, blockCells),
                     firstNodeOfCloud(u.z, blockCells)};
    std::array<float, 4> alongY{};
    PMSIM_UNROLL
    for (int j = 0; j < 4; ++j) alongY[j] = cloudWeight(u.y, first.y + j);
    std::array<Node, 4> row{};
    PMSIM_ROLLED_ON_GPU
    for (int i = first.x; i < first.x + 4; ++i) {
        const float alongX = cloudWeight(u.x, i);
        const Node* corner = nodes + nodeAt(i, first.y, first.z);
        PMSIM_UNROLL
        for (int n = 0; n < 16; ++n) {
            row[n % 4] =
                addScaled(row[n % 4], alongX * alongY[n / 4], corner[nodeAt(0, n / 4, n % 4)]);
        }
    }
    Node sum{};
    PMSIM_UNROLL
    for (int k = 0; k < 4; ++k) sum = addScaled(sum, cloudWeight(u.z, first.z + k), row[k]);
    return sum;
}

/// Gives body i of a block its gravity from the block's `nodes`, less its own potential.
template <class Node>
PMSIM_HD void gather(const BlockMeshes& meshes, const Block& block, const Node* nodes,
                     std::uint32_t i) {
    const SortedBodies& bodies = meshes.tree.bodies;
    const Vec3f u = block.cellsTo(bodies.placeOf(i));
    auto gravity = std::bit_cast<Gravity>(meanOverCloud(nodes, u));
    gravity.potential += bodies.high[i].mass * block.selfDepth;
    meshes.onBodies[i] = gravity;
}

}  // namespace pmsim::adaptive
