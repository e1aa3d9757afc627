// A thread block makes one block's mass, and each of its warps one octant's. Every node belongs to
// one lane, which adds the bodies in their order, so the sums need no atomics.
#pragma once

#include <algorithm>
#include <array>

#include "cuda/adaptive/block_queue.cuh"
#include "gravity/adaptive/block_meshes.hpp"

namespace pmsim::gpu::deposit {

using adaptive::blockNodes;
using adaptive::octantNodes;
using adaptive::OctantRow;

inline constexpr int threads = 8 * lanesPerWarp;

/// A lane has the rows (x, y) and (x + 1, y) of its octant. Those at 7 are not used.
struct LaneRows {
    int x;
    int y;
    std::array<OctantRow, 2> row{};
};

/// A body's weights at each node along each axis. The padding keeps lanes in different banks.
struct alignas(16) Cloud {
    OctantRow x, y, z;
    std::array<float, 4> padding;
};

union WarpMemory {
    std::array<Cloud, lanesPerWarp> clouds;
    std::array<std::array<OctantRow, octantNodes + 1>, octantNodes + 1> mass;
};

/// Of up to a warp's worth of bodies.
__device__ inline void addClouds(const adaptive::SortedBodies& bodies, std::uint32_t first,
                                 int count, const adaptive::Block& block, int octant,
                                 WarpMemory& memory, LaneRows& own) {
    if (const auto lane = static_cast<int>(threadIdx.x % lanesPerWarp); lane < count) {
        const Vec3f u = block.cellsTo(bodies.placeOf(first + lane), octant);
        const float mass = bodies.high[first + lane].mass;
        Cloud cloud{};
        PMSIM_UNROLL
        for (int n = 0; n < octantNodes; ++n) {
            cloud.x[n] = adaptive::cloudWeight(u.x, n) * mass;
            cloud.y[n] = adaptive::cloudWeight(u.y, n);
            cloud.z[n] = adaptive::cloudWeight(u.z, n);
        }
        memory.clouds[lane] = cloud;
    }
    __syncwarp();
#pragma unroll 4
    for (int n = 0; n < count; ++n) {
        const Cloud& cloud = memory.clouds[n];
        const float2 alongX = reinterpret_cast<const float2&>(cloud.x[own.x]);
        const float lower = alongX.x * cloud.y[own.y];
        const float upper = alongX.y * cloud.y[own.y];
        PMSIM_UNROLL
        for (int z = 0; z < octantNodes; ++z) {
            own.row[0][z] = mulAdd(lower, cloud.z[z], own.row[0][z]);
            own.row[1][z] = mulAdd(upper, cloud.z[z], own.row[1][z]);
        }
    }
    __syncwarp();
}

/// Each warp's worth is summed apart, and what rounding then loses is carried to the next.
__device__ inline void addLeaf(const adaptive::BlockTree& tree, const adaptive::Block& block,
                               int octant, WarpMemory& memory, LaneRows& own) {
    const adaptive::BodyRange leaf = block.bodiesOf(octant);
    LaneRows carried = own;
    for (std::uint32_t first = leaf.first; first < leaf.end; first += lanesPerWarp) {
        addClouds(tree.bodies, first,
                  static_cast<int>(std::min(leaf.end - first, 0U + lanesPerWarp)), block, octant,
                  memory, carried);
        PMSIM_UNROLL
        for (int n = 0; n < 2 * octantNodes; ++n) {
            float& total = own.row[n % 2][n / 2];
            float& rest = carried.row[n % 2][n / 2];
            const float before = total;
            total += rest;
            rest -= total - before;
        }
    }
}

/// The deepest blocks go first.
static __global__ void __launch_bounds__(threads)
    depositOnBlocks(const __grid_constant__ adaptive::BlockMeshes meshes, const BlockQueue queue) {
    __shared__ std::array<WarpMemory, 8> memory;
    const int index = static_cast<int>(gridDim.x) - 1 - queue.takeTurn();
    const adaptive::Block& block = meshes.tree.blocks[index];
    if (block.species >= meshes.tree.species.sources || block.level < meshes.outermostLevel) return;

    const auto octant = static_cast<int>(threadIdx.x / lanesPerWarp);
    const auto lane = static_cast<int>(threadIdx.x % lanesPerWarp);
    LaneRows own{lane / 8 * 2, lane % 8};
    if (const int child = block.child[octant]; child != adaptive::noBlock) {
        if (lane == 0) queue.waitFor(child);
        __syncwarp();
        own.row[0] = adaptive::passUp(meshes.mass[child], own.x, own.y);
        own.row[1] = adaptive::passUp(meshes.mass[child], own.x + 1, own.y);
    } else {
        addLeaf(meshes.tree, block, octant, memory[octant], own);
    }
    memory[octant].mass[own.x][own.y] = own.row[0];
    memory[octant].mass[own.x + 1][own.y] = own.row[1];
    __syncthreads();

    if (threadIdx.x < blockNodes * blockNodes) {
        const auto x = static_cast<int>(threadIdx.x / blockNodes);
        const auto y = static_cast<int>(threadIdx.x % blockNodes);
        adaptive::MassRow row{};
        PMSIM_UNROLL
        for (int part = 0; part < 8; ++part) {
            const Int3 at = adaptive::cornerOfOctant(part) * adaptive::octantCells;
            if (x < at.x || x >= at.x + octantNodes || y < at.y || y >= at.y + octantNodes)
                continue;
            PMSIM_UNROLL
            for (int z = 0; z < octantNodes; ++z)
                row.at[at.z + z] += memory[part].mass[x - at.x][y - at.y][z];
        }
        meshes.mass[index][x][y] = row;
    }
    queue.announce(index);
}

}  // namespace pmsim::gpu::deposit
