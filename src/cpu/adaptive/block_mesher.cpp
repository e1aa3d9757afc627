#include "cpu/adaptive/block_mesher.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "cpu/simd_clones.hpp"

namespace pmsim::cpu {
namespace {

using adaptive::Block;
using adaptive::BlockMass;
using adaptive::BlockMeshes;
using adaptive::blockNodes;
using adaptive::BodyRange;
using adaptive::nodesInWindow;
using adaptive::octantCells;
using adaptive::octantNodes;
using adaptive::OctantRow;
using adaptive::windowMargin;

using OctantMass = std::array<std::array<OctantRow, octantNodes>, octantNodes>;

template <std::size_t Count>
PMSIM_HD void addRow(const float* __restrict from, float weight, float* __restrict to) {
#pragma omp simd
    for (std::size_t k = 0; k < Count; ++k) to[k] += weight * from[k];
}

PMSIM_SIMD_CLONES void addClouds(const adaptive::SortedBodies& bodies, const BodyRange range,
                                 const Block block, int octant, OctantMass& mass) {
    for (std::uint32_t i = range.first; i < range.end; ++i) {
        const Vec3f u = block.cellsTo(bodies.placeOf(i), octant);
        Vec3<OctantRow> weight;
#pragma omp simd
        for (int n = 0; n <= octantNodes; ++n) {
            weight.x[n] = adaptive::cloudWeight(u.x, n) * bodies.high[i].mass;
            weight.y[n] = adaptive::cloudWeight(u.y, n);
            weight.z[n] = adaptive::cloudWeight(u.z, n);
        }
        const int x = adaptive::firstNodeOfCloud(u.x, octantCells);
        const int y = adaptive::firstNodeOfCloud(u.y, octantCells);
        PMSIM_UNROLL
        for (int row = 0; row < 16; ++row) {
            addRow<octantNodes + 1>(weight.z.data(), weight.x[x + row / 4] * weight.y[y + row % 4],
                                    mass[x + row / 4][y + row % 4].data());
        }
    }
}

/// Many bodies are summed by halves, which keeps the rounding small.
// NOLINTNEXTLINE(misc-no-recursion)
OctantMass massOfLeaf(const adaptive::SortedBodies& bodies, const BodyRange& range,
                      const Block& block, int octant) {
    OctantMass mass{};
    if (range.count() <= 256) {
        addClouds(bodies, range, block, octant, mass);
        return mass;
    }
    const std::uint32_t middle = range.first + range.count() / 2;
    for (const BodyRange half : {BodyRange{range.first, middle}, BodyRange{middle, range.end}}) {
        const OctantMass part = massOfLeaf(bodies, half, block, octant);
        for (int x = 0; x < octantNodes; ++x) {
            for (int y = 0; y < octantNodes; ++y)
                addRow<octantNodes + 1>(part[x][y].data(), 1, mass[x][y].data());
        }
    }
    return mass;
}

PMSIM_SIMD_CLONES OctantMass massOfChild(const BlockMass& fine) {
    OctantMass mass;
    for (int x = 0; x < octantNodes; ++x)
        for (int y = 0; y < octantNodes; ++y) mass[x][y] = adaptive::passUp(fine, x, y);
    return mass;
}

void depositOnBlock(const BlockMeshes& meshes, int index) {
    const Block& block = meshes.tree.blocks[index];
    if (block.species >= meshes.tree.species.sources) return;
    BlockMass& mass = meshes.mass[index] = {};
    for (int octant = 0; octant < 8; ++octant) {
        if (block.bodiesOf(octant).count() == 0) continue;
        const OctantMass part =
            block.child[octant] != adaptive::noBlock
                ? massOfChild(meshes.mass[block.child[octant]])
                : massOfLeaf(meshes.tree.bodies, block.bodiesOf(octant), block, octant);
        const Int3 at = adaptive::cornerOfOctant(octant) * octantCells;
        for (int x = 0; x < octantNodes; ++x) {
            for (int y = 0; y < octantNodes; ++y)
                addRow<octantNodes>(part[x][y].data(), 1, &mass[at.x + x][at.y + y].at[at.z]);
        }
    }
}

/// The passes work on whole vectors along z, whose last lanes mean nothing.
constexpr int rowLanes = 16;

struct alignas(64) LaneRow {
    std::array<float, rowLanes> at;
};

template <class Row>
using BlockRows = std::array<std::array<Row, blockNodes>, blockNodes>;

struct Slopes {
    LaneRow value, x, y, z;
};

/// One plane of x of the mass around a block. Each row has room for whole rows of its neighbours.
class WindowPlane {
public:
    using Sources = std::array<const BlockMass*, adaptive::directions>;

    void clear() { rows_ = {}; }

    /// Returns whether there was anything to add.
    bool add(const Sources& sources, int x, float weight) {
        bool any = false;
        for (int dx = adaptive::firstNeighbourAt(x); dx <= adaptive::lastNeighbourAt(x); ++dx) {
            for (int n = 0; n < 9; ++n) {
                const Int3 step{dx, n / 3 - 1, n % 3 - 1};
                const BlockMass* mass = sources[adaptive::directionOf(step)];
                if (mass == nullptr) continue;
                any = true;
                const int firstY = -adaptive::nodeInNeighbour(0, step.y);
                const int firstZ = before - adaptive::nodeInNeighbour(0, step.z);
                for (int y = std::max(firstY, 0); y < std::min(firstY + blockNodes, nodesInWindow);
                     ++y) {
                    addRow<blockNodes + 1>(
                        (*mass)[adaptive::nodeInNeighbour(x, dx)][y - firstY].at.data(), weight,
                        &rows_[y][firstZ]);
                }
            }
        }
        return any;
    }

    /// From the block's own first node on.
    [[nodiscard]] const float* row(int y) const { return &rows_[y][before + windowMargin]; }

private:
    static constexpr int before = adaptive::nodeInNeighbour(0, -1);

    alignas(64) std::array<std::array<float, 32>, nodesInWindow> rows_;
};

/// Adds one Gaussian's sums to a block's. `weights` has one for each species of `sources`.
template <class Taps>
PMSIM_HD void addGaussian(const Taps taps, std::span<const WindowPlane::Sources> sources,
                          const float* weights, BlockRows<Slopes>& sums) {
    constexpr int first = windowMargin - Taps::reach;
    constexpr int end = nodesInWindow - first;
    struct AlongZ {
        LaneRow value, z;
    };
    struct AlongY {
        LaneRow value, y, z;
    };
    std::array<std::array<AlongY, nodesInWindow>, blockNodes> alongY;
    for (int x = first; x < end; ++x) {
        WindowPlane plane;
        plane.clear();
        bool any = false;
        for (std::size_t n = 0; n < sources.size(); ++n)
            any |= plane.add(sources[n], x, weights[n]);
        if (!any) {
            for (auto& rows : alongY) rows[x] = {};
            continue;
        }
        std::array<AlongZ, nodesInWindow> alongZ;
        for (int y = first; y < end; ++y) {
            const float* row = plane.row(y);
            PMSIM_INDEPENDENT
            for (int k = 0; k < rowLanes; ++k) {
                const auto [value, slope] = taps([&](int n) { return row[k + n]; });
                alongZ[y].value.at[k] = value;
                alongZ[y].z.at[k] = slope;
            }
        }
        for (int y = 0; y < blockNodes; ++y) {
            const AlongZ* from = &alongZ[y + windowMargin];
            AlongY& to = alongY[y][x];
            PMSIM_INDEPENDENT
            for (int k = 0; k < rowLanes; ++k) {
                const auto [value, slope] = taps([&](int n) { return from[n].value.at[k]; });
                to.value.at[k] = value;
                to.y.at[k] = slope;
                to.z.at[k] = taps([&](int n) { return from[n].z.at[k]; }).value;
            }
        }
    }
    for (int row = 0; row < blockNodes * blockNodes; ++row) {
        const AlongY* from = &alongY[row / blockNodes][row % blockNodes + windowMargin];
        Slopes& to = sums[row % blockNodes][row / blockNodes];
        PMSIM_INDEPENDENT
        for (int k = 0; k < rowLanes; ++k) {
            const auto [value, slope] = taps([&](int n) { return from[n].value.at[k]; });
            to.value.at[k] += value;
            to.x.at[k] += slope;
            to.y.at[k] += taps([&](int n) { return from[n].y.at[k]; }).value;
            to.z.at[k] += taps([&](int n) { return from[n].z.at[k]; }).value;
        }
    }
}

using AliasedQuad [[gnu::may_alias]] = Quad;

PMSIM_SIMD_CLONES void solveOwnLevel(const BlockMeshes& meshes, int index,
                                     adaptive::BlockGravity& gravity) {
    const Block& block = meshes.tree.blocks[index];
    const int species = meshes.tree.species.sources;
    std::array<WindowPlane::Sources, particleTypeCount> sources;
    std::array<float, particleTypeCount> steep{};
    std::array<float, particleTypeCount> flat{};
    for (int source = 0; source < species; ++source) {
        steep[source] = meshes.tree.weightOf(adaptive::steepRate, block, source);
        flat[source] = meshes.tree.weightOf(adaptive::flatRate, block, source);
        for (int direction = 0; direction < adaptive::directions; ++direction) {
            const int found = meshes.tree.neighbour(index, source, direction);
            sources[source][direction] = found == adaptive::noBlock ? nullptr : &meshes.mass[found];
        }
    }
    BlockRows<Slopes> sums{};
    addGaussian(meshes.taps.steep, std::span(sources).first(species), steep.data(), sums);
    addGaussian(meshes.taps.flat, std::span(sources).first(species), flat.data(), sums);
    for (int row = 0; row < blockNodes * blockNodes; ++row) {
        const Slopes& sum = sums[row / blockNodes][row % blockNodes];
        for (int z = 0; z < blockNodes; ++z) {
            gravity[row * blockNodes + z] = adaptive::gravityOf(
                {sum.x.at[z], sum.y.at[z], sum.z.at[z]}, sum.value.at[z], block.cellsPerLength);
        }
    }
}

PMSIM_SIMD_CLONES void addCoarserLevels(const AliasedQuad* octant, AliasedQuad* nodes) {
    using Row = std::array<Quad, blockNodes>;
    std::array<std::array<Row, blockNodes>, octantNodes> alongY;
    for (int x = 0; x < octantNodes; ++x) {
        std::array<Row, octantNodes> alongZ;
        for (int y = 0; y < octantNodes; ++y) {
            const AliasedQuad* row = octant + adaptive::nodeAt(x, y, 0);
            PMSIM_UNROLL
            for (int z = 0; z < blockNodes; ++z)
                alongZ[y][z] = adaptive::passDown(z, [&](int k) -> Quad { return row[k]; });
        }
        for (int y = 0; y < blockNodes; ++y) {
            for (int z = 0; z < blockNodes; ++z)
                alongY[x][y][z] = adaptive::passDown(y, [&](int j) { return alongZ[j][z]; });
        }
    }
    for (int x = 0; x < blockNodes; ++x) {
        for (int y = 0; y < blockNodes; ++y) {
            for (int z = 0; z < blockNodes; ++z) {
                nodes[adaptive::nodeAt(x, y, z)] +=
                    adaptive::passDown(x, [&](int i) { return alongY[i][y][z]; });
            }
        }
    }
}

PMSIM_SIMD_CLONES void gatherFromBlock(const BlockMeshes& meshes, const Block& block,
                                       const Quad* nodes) {
    for (int octant = 0; octant < 8; ++octant) {
        const BodyRange leaf = block.bodiesOfLeaf(octant);
        for (std::uint32_t i = leaf.first; i < leaf.end; ++i)
            adaptive::gather(meshes, block, nodes, i);
    }
}

void solveBlock(const BlockMeshes& meshes, int index) {
    const Block& block = meshes.tree.blocks[index];
    adaptive::BlockGravity unstored;
    adaptive::BlockGravity& gravity =
        meshes.storesGravity(block) ? meshes.gravity[block.gravitySlot] : unstored;
    auto* nodes = reinterpret_cast<AliasedQuad*>(gravity.data());
    if (block.level > meshes.outermostLevel) {
        solveOwnLevel(meshes, index, gravity);
        const Int3 at = adaptive::cornerOfOctant(block.octant) * octantCells;
        const auto& coarse = meshes.gravity[meshes.tree.blocks[block.parent].gravitySlot];
        addCoarserLevels(
            reinterpret_cast<const AliasedQuad*>(&coarse[adaptive::nodeAt(at.x, at.y, at.z)]),
            nodes);
    }
    gatherFromBlock(meshes, block, nodes);
}

void forEachBlockOf(int level, const BlockMeshes& meshes, const adaptive::TreeSize& size,
                    void (*work)(const BlockMeshes&, int)) {
    const int first = size.firstOfLevel[level];
    const int end = size.firstOfLevel[level + 1];
#pragma omp parallel for schedule(dynamic, 2) if (end - first > 2)
    for (int index = first; index < end; ++index) work(meshes, index);
}

}  // namespace

void BlockMesher::deposit(const BlockMeshes& meshes, const adaptive::TreeSize& size) {
    for (int level = size.levels - 1; level >= meshes.outermostLevel; --level)
        forEachBlockOf(level, meshes, size, depositOnBlock);
}

void BlockMesher::solveAndGather(const BlockMeshes& meshes, const adaptive::TreeSize& size) {
    for (int level = meshes.outermostLevel; level < size.levels; ++level)
        forEachBlockOf(level, meshes, size, solveBlock);
}

}  // namespace pmsim::cpu
