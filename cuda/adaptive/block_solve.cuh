// A thread block finds one block's gravity, and gives it to the bodies of its leaves.
//
// It goes through the window of mass around the block five planes of x at a time. A thread takes a
// row of those along z, then a column along y, and last adds them to its own line of nodes along x,
// which stays in registers. The loops are rolled wherever they can be, since the speed depends on
// their fitting the instruction cache.
#pragma once

#include <array>

#include "cuda/adaptive/block_queue.cuh"
#include "gravity/adaptive/block_meshes.hpp"

namespace pmsim::gpu::solve {

using adaptive::blockNodes;
using adaptive::nodesInWindow;
using adaptive::octantNodes;
using adaptive::windowMargin;

inline constexpr int threads = 128;
inline constexpr int planesAtOnce = 5;
inline constexpr int lines = blockNodes * blockNodes;

static_assert(nodesInWindow % planesAtOnce == 0 && planesAtOnce * nodesInWindow <= threads);

using Line = std::array<Gravity, blockNodes>;
using WindowRow = std::array<float, nodesInWindow>;

/// The mass in a row of the window that each Gaussian reaches, times its weight.
struct WeightedRows {
    static constexpr int unreached = windowMargin - decltype(adaptive::LevelTaps::steep)::reach;

    std::array<float, nodesInWindow - 2 * unreached> steep;
    WindowRow flat;
};

/// Rows are an odd number of words apart, and planes 11 beyond a multiple of 32, so that the
/// threads of a warp keep to different banks.
struct Passes {
    struct Sums {
        std::array<std::array<float, blockNodes>, 2> value, z;  ///< For each Gaussian.
    };
    union Row {
        Sums sums;
        WeightedRows soFar;  ///< Of the species before.
        std::array<float, 47> padding;
    };
    struct PlaneAlongZ {
        std::array<Row, nodesInWindow> rows;
        std::array<float, 20> padding;
    };
    struct PlaneAlongY {
        std::array<std::array<float, lines>, 2> value, y, z;
        std::array<float, 21> padding;
    };

    std::array<PlaneAlongZ, planesAtOnce> alongZ;
    std::array<PlaneAlongY, planesAtOnce> alongY;
};

struct Nodes {
    adaptive::BlockGravity own;
    /// The parent's, on their way down.
    std::array<Gravity, std::size_t{octantNodes} * octantNodes * blockNodes> alongZ;
    union {
        std::array<Gravity, std::size_t{octantNodes} * octantNodes * octantNodes> ofParent;
        std::array<Gravity, std::size_t{octantNodes} * lines> alongY;
    };
};

struct Sources {
    std::array<const adaptive::BlockMass*, adaptive::directions> mass;
    float steepWeight;
    float flatWeight;
    unsigned found;  ///< A bit for each direction.
};

/// The taps of both Gaussians for one offset, which may be beyond their reach.
struct alignas(16) BothTaps {
    adaptive::Smoothed<float> steep;
    adaptive::Smoothed<float> flat;
};

inline constexpr int widestOffset = windowMargin + blockNodes - 1;

struct Memory {
    union {
        Passes passes;
        Nodes nodes;
    };
    std::array<BothTaps, 2 * widestOffset + 1> taps;
    std::array<Sources, particleTypeCount> sources;
};

/// Stands for a block that does not exist.
static __device__ const adaptive::BlockMass noMass{};

/// Adds the row (x, y) of three blocks that lie along z. All loads start at once.
__device__ inline void addRows(const adaptive::BlockMass* const* middle, int x, int y,
                               WindowRow& sum) {
    const auto rowOf = [&](const adaptive::BlockMass* mass) {
        __builtin_assume(__isGlobal(mass));
        return (*mass)[x][y];
    };
    const std::array rows{rowOf(middle[-1]), rowOf(middle[0]), rowOf(middle[1])};
    PMSIM_UNROLL
    for (int step = -1; step <= 1; ++step) {
        PMSIM_UNROLL
        for (int z = 0; z < nodesInWindow; ++z) {
            const int node = adaptive::nodeInNeighbour(z, step);
            if (node >= 0 && node < blockNodes) sum[z] += rows[step + 1].at[node];
        }
    }
}

/// For one species.
__device__ inline WindowRow rowOfWindow(const Sources& sources, int x, int y) {
    WindowRow sum{};
#pragma unroll 1
    for (int dx = adaptive::firstNeighbourAt(x); dx <= adaptive::lastNeighbourAt(x); ++dx) {
#pragma unroll 1
        for (int dy = adaptive::firstNeighbourAt(y); dy <= adaptive::lastNeighbourAt(y); ++dy) {
            const int middle = adaptive::directionOf({dx, dy, 0});
            if ((sources.found >> (middle - 1) & 7) == 0) continue;
            addRows(&sources.mass[middle], adaptive::nodeInNeighbour(x, dx),
                    adaptive::nodeInNeighbour(y, dy), sum);
        }
    }
    return sum;
}

/// A bit for each species that has a block in the planes of this round.
__device__ inline unsigned speciesIn(int round, int count, const Memory& memory) {
    const int first =
        adaptive::directionOf({adaptive::firstNeighbourAt(round * planesAtOnce), -1, -1});
    const int last =
        adaptive::directionOf({adaptive::lastNeighbourAt((round + 1) * planesAtOnce - 1), 1, 1});
    const auto lane = static_cast<int>(threadIdx.x % lanesPerWarp);
    return lanesWhere(lane < count &&
                      (memory.sources[lane].found & ((2U << last) - (1U << first))) != 0);
}

__device__ inline void passAlongZ(const adaptive::LevelTaps& taps, int round, unsigned species,
                                  Memory& memory) {
    const auto plane = static_cast<int>(threadIdx.x / nodesInWindow);
    const unsigned lanes = lanesWhere(plane < planesAtOnce);
    if (plane >= planesAtOnce) return;
    const auto y = static_cast<int>(threadIdx.x % nodesInWindow);
    Passes::Row& own = memory.passes.alongZ[plane].rows[y];
    constexpr int unreached = WeightedRows::unreached;
    WeightedRows rows;
    // Between species the rows wait in shared memory, which leaves registers for the loads.
    for (bool isFirst = true;; isFirst = false) {
        const Sources& sources = memory.sources[__ffs(static_cast<int>(species)) - 1];
        const WindowRow row = rowOfWindow(sources, round * planesAtOnce + plane, y);
        __syncwarp(lanes);
        PMSIM_UNROLL
        for (int z = 0; z < nodesInWindow; ++z) {
            rows.flat[z] = sources.flatWeight * row[z];
            if (z < nodesInWindow - 2 * unreached)
                rows.steep[z] = sources.steepWeight * row[z + unreached];
        }
        if (!isFirst) {
            PMSIM_UNROLL
            for (int z = 0; z < nodesInWindow; ++z) {
                rows.flat[z] += own.soFar.flat[z];
                if (z < nodesInWindow - 2 * unreached) rows.steep[z] += own.soFar.steep[z];
            }
        }
        species &= species - 1;
        if (species == 0) break;
        own.soFar = rows;
    }
    PMSIM_UNROLL
    for (int z = 0; z < blockNodes; ++z) {
        const auto steep =
            taps.steep([&](int n) { return rows.steep[windowMargin - unreached + z + n]; });
        const auto flat = taps.flat([&](int n) { return rows.flat[windowMargin + z + n]; });
        own.sums.value[0][z] = steep.value;
        own.sums.z[0][z] = steep.slope;
        own.sums.value[1][z] = flat.value;
        own.sums.z[1][z] = flat.slope;
    }
}

/// Each Gaussian has half of the threads.
__device__ inline void passAlongY(Memory& memory) {
    const auto plane = static_cast<int>(threadIdx.x % (threads / 2) / blockNodes);
    if (plane >= planesAtOnce) return;
    const auto z = static_cast<int>(threadIdx.x % (threads / 2) % blockNodes);
    const unsigned gaussian = threadIdx.x / (threads / 2);
    adaptive::Taps<windowMargin> taps{};
    PMSIM_UNROLL
    for (int n = 0; n <= windowMargin; ++n) {
        const BothTaps& both = memory.taps[widestOffset + n];
        taps.tap[n] = gaussian == 0 ? both.steep : both.flat;
    }
    Passes& passes = memory.passes;
    const auto& rows = passes.alongZ[plane].rows;
    Passes::PlaneAlongY& to = passes.alongY[plane];
    WindowRow column{};
    PMSIM_UNROLL
    for (int y = 0; y < nodesInWindow; ++y) column[y] = rows[y].sums.value[gaussian][z];
    PMSIM_UNROLL
    for (int y = 0; y < blockNodes; ++y) {
        const auto sum = taps([&](int n) { return column[windowMargin + y + n]; });
        to.value[gaussian][y * blockNodes + z] = sum.value;
        to.y[gaussian][y * blockNodes + z] = sum.slope;
    }
    PMSIM_UNROLL
    for (int y = 0; y < nodesInWindow; ++y) column[y] = rows[y].sums.z[gaussian][z];
    PMSIM_UNROLL
    for (int y = 0; y < blockNodes; ++y) {
        to.z[gaussian][y * blockNodes + z] =
            taps([&](int n) { return column[windowMargin + y + n]; }).value;
    }
}

__device__ inline void passAlongX(int round, const Memory& memory, Line& line) {
#pragma unroll 1
    for (int plane = 0; plane < planesAtOnce; ++plane) {
        const Passes::PlaneAlongY& from = memory.passes.alongY[plane];
        const auto sumsOf = [&](int gaussian) {
            return Vec3f{from.value[gaussian][threadIdx.x], from.y[gaussian][threadIdx.x],
                         from.z[gaussian][threadIdx.x]};
        };
        const auto add = [](const adaptive::Smoothed<float>& tap, const Vec3f& sums, Gravity& to) {
            to = {{mulAdd(tap.slope, sums.x, to.acceleration.x),
                   mulAdd(tap.value, sums.y, to.acceleration.y),
                   mulAdd(tap.value, sums.z, to.acceleration.z)},
                  mulAdd(tap.value, sums.x, to.potential)};
        };
        const Vec3f steep = sumsOf(0);
        const Vec3f flat = sumsOf(1);
        const BothTaps* taps =
            &memory.taps[widestOffset + windowMargin - round * planesAtOnce - plane];
        PMSIM_UNROLL
        for (int x = 0; x < blockNodes; ++x) {
            const BothTaps both = taps[x];
            add(both.steep, steep, line[x]);
            add(both.flat, flat, line[x]);
        }
    }
}

__device__ inline void findSources(const adaptive::BlockMeshes& meshes, int index,
                                   const adaptive::Block& block, Memory& memory) {
    const auto thread = static_cast<int>(threadIdx.x);
    const int lane = thread % lanesPerWarp;
#pragma unroll 1
    for (int source = thread / lanesPerWarp; source < meshes.tree.species.sources;
         source += threads / lanesPerWarp) {
        Sources& sources = memory.sources[source];
        const int neighbour = lane < adaptive::directions
                                  ? meshes.tree.neighbour(index, source, lane)
                                  : adaptive::noBlock;
        if (lane < adaptive::directions)
            sources.mass[lane] = neighbour == adaptive::noBlock ? &noMass : &meshes.mass[neighbour];
        const unsigned found = lanesWhere(neighbour != adaptive::noBlock);
        if (lane > 0) continue;
        sources.found = found;
        sources.steepWeight = meshes.tree.weightOf(adaptive::steepRate, block, source);
        sources.flatWeight = meshes.tree.weightOf(adaptive::flatRate, block, source);
    }
    if (thread <= 2 * widestOffset) {
        memory.taps[thread] = {meshes.taps.steep.at(thread - widestOffset),
                               meshes.taps.flat.at(thread - widestOffset)};
    }
}

/// Leaves the gravity of the block's own level in `nodes.own`.
__device__ inline void solveOwnLevel(const adaptive::BlockMeshes& meshes, int index,
                                     const adaptive::Block& block, Memory& memory) {
    findSources(meshes, index, block, memory);
    __syncthreads();
    Line line{};
#pragma unroll 1
    for (int round = 0; round < nodesInWindow / planesAtOnce; ++round) {
        const unsigned species = speciesIn(round, meshes.tree.species.sources, memory);
        if (species == 0) continue;
        passAlongZ(meshes.taps, round, species, memory);
        __syncthreads();
        passAlongY(memory);
        __syncthreads();
        if (threadIdx.x < lines) passAlongX(round, memory, line);
    }
    static_assert(sizeof(Nodes::own) <= sizeof(Passes::alongZ), "others may still read the rest");
    if (threadIdx.x >= lines) return;
    PMSIM_UNROLL
    for (int x = 0; x < blockNodes; ++x) {
        memory.nodes.own[x * lines + threadIdx.x] =
            adaptive::gravityOf(line[x].acceleration, line[x].potential, block.cellsPerLength);
    }
}

/// Calls `action(n)` for each n below `count`, and waits for all threads.
template <class Action>
__device__ void shareOut(int count, const Action& action) {
#pragma unroll 1
    for (auto n = static_cast<int>(threadIdx.x); n < count; n += threads) action(n);
    __syncthreads();
}

__device__ inline void addCoarserLevels(const adaptive::BlockGravity& parent, int octant,
                                        Nodes& nodes) {
    const Int3 at = adaptive::cornerOfOctant(octant) * adaptive::octantCells;
    shareOut(octantNodes * square(octantNodes), [&](int n) {
        nodes.ofParent[n] =
            parent[adaptive::nodeAt(at.x + n / square(octantNodes),
                                    at.y + n / octantNodes % octantNodes, at.z + n % octantNodes)];
    });
    shareOut(square(octantNodes) * blockNodes, [&](int n) {
        nodes.alongZ[n] = adaptive::passDown(n % blockNodes, [&](int z) {
            return nodes.ofParent[n / blockNodes * octantNodes + z];
        });
    });
    // From here on, a thread keeps to its own line.
    shareOut(lines, [&](int n) {
#pragma unroll 1
        for (int x = 0; x < octantNodes; ++x) {
            nodes.alongY[x * lines + n] = adaptive::passDown(n / blockNodes, [&](int y) {
                return nodes.alongZ[(x * octantNodes + y) * blockNodes + n % blockNodes];
            });
        }
#pragma unroll 2
        for (int x = 0; x < blockNodes; ++x) {
            nodes.own[x * lines + n] +=
                adaptive::passDown(x, [&](int i) { return nodes.alongY[i * lines + n]; });
        }
    });
}

/// The bodies of all the leaves are dealt out to the threads in turn.
__device__ inline void gatherFromBlock(const adaptive::BlockMeshes& meshes,
                                       const adaptive::Block& block, const Gravity* nodes) {
    int octant = 0;
#pragma unroll 1
    for (std::uint32_t inLeaf = threadIdx.x;; inLeaf += threads) {
#pragma unroll 1
        for (; octant < 8 && inLeaf >= block.bodiesOfLeaf(octant).count(); ++octant)
            inLeaf -= block.bodiesOfLeaf(octant).count();
        if (octant == 8) return;
        adaptive::gather(meshes, block, nodes, block.start[octant] + inLeaf);
    }
}

/// The coarsest blocks go first, and none needs its parent until its own level is solved.
static __global__ void __launch_bounds__(threads, 4)
    solveBlocks(const __grid_constant__ adaptive::BlockMeshes meshes, const BlockQueue queue) {
    __shared__ Memory memory;
    __shared__ adaptive::Block block;
    const int index = queue.takeTurn();
    if (threadIdx.x == 0) block = meshes.tree.blocks[index];
    __syncthreads();

    adaptive::BlockGravity& stored = meshes.gravity[block.gravitySlot];
    if (block.level < meshes.outermostLevel) return;
    if (block.level == meshes.outermostLevel) {
        shareOut(adaptive::nodesInBlock, [&](int n) { memory.nodes.own[n] = stored[n]; });
    } else {
        solveOwnLevel(meshes, index, block, memory);
        if (threadIdx.x == 0) queue.waitFor(block.parent);
        __syncthreads();
        addCoarserLevels(meshes.gravity[meshes.tree.blocks[block.parent].gravitySlot], block.octant,
                         memory.nodes);
        if (block.children > 0)
            shareOut(adaptive::nodesInBlock, [&](int n) { stored[n] = memory.nodes.own[n]; });
    }
    if (block.children > 0) queue.announce(index);
    gatherFromBlock(meshes, block, memory.nodes.own.data());
}

}  // namespace pmsim::gpu::solve
