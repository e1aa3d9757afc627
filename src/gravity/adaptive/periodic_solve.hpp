// In a box, the levels that hold every body are solved together, by FFT on the finest of them.
// That spares their aliases, which would outweigh the forces in voids and at early times.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>

#include "backend/backend.hpp"
#include "fft/real_fft.hpp"
#include "gravity/adaptive/block_meshes.hpp"
#include "gravity/adaptive/tree_growth.hpp"

namespace pmsim::adaptive {

/// One level's blocks, and the whole meshes that stand for it.
struct WholeLevel {
    BlockMeshes meshes;
    int firstBlock;
    int* blockAt;  ///< [species][x][y][z]
    FourierMesh firstMesh;
    std::int64_t
        meshSize;  ///< The four parts of one species' gravity come first, then each one's mass.

    [[nodiscard]] PMSIM_HD int blocksAlong() const { return 1 << meshes.outermostLevel; }
    [[nodiscard]] PMSIM_HD FourierMesh gravityPart(int n) const {
        FourierMesh mesh = firstMesh;
        mesh.modes.data += n * meshSize;
        return mesh;
    }
    [[nodiscard]] PMSIM_HD FourierMesh massOf(int species) const {
        return gravityPart(4 + species);
    }

    /// Of the periodic image of a place.
    [[nodiscard]] PMSIM_HD int& indexAt(int species, const Int3& place) const {
        const int n = blocksAlong();
        return blockAt[((species * n + (place.x & (n - 1))) * n + (place.y & (n - 1))) * n +
                       (place.z & (n - 1))];
    }
};

template <class T>
struct Fill {
    T* values;
    T value;

    PMSIM_HD void operator()(std::int64_t i) const { values[i] = value; }
};

struct IndexBlock {
    WholeLevel level;

    PMSIM_HD void operator()(std::int64_t i) const {
        const int index = level.firstBlock + static_cast<int>(i);
        const Block& block = level.meshes.tree.blocks[index];
        level.indexAt(block.species, block.place.as<int>()) = index;
    }
};

struct CollectMass {
    WholeLevel level;
    int species;

    PMSIM_HD void operator()(const Int3& node) const {
        // The last block that has the node; its first three are also the last of the one before.
        const Int3 last{(node.x + 1) / blockCells, (node.y + 1) / blockCells,
                        (node.z + 1) / blockCells};
        float sum = 0;
        for (int before = 0; before < 8; ++before) {
            const Int3 place = last - cornerOfOctant(before);
            const Int3 at = node + Int3{1, 1, 1} - place * int{blockCells};
            if (std::max({at.x, at.y, at.z}) >= blockNodes) continue;
            if (const int block = level.indexAt(species, place); block != noBlock)
                sum += level.meshes.mass[block][at.x][at.y].at[at.z];
        }
        level.massOf(species).real()[node] = sum;
    }
};

/// From the modes of all masses to those of one species' slopes and value, in cells.
struct ApplyGreen {
    WholeLevel level;
    int species;
    float cellsPerLength;

    PMSIM_HD void operator()(const Int3& mode) const {
        const int cells = level.firstMesh.cells.x;
        const Vec3f k = level.firstMesh.wavevectorOf(mode).as<float>() *
                        (2 * std::numbers::pi_v<float> / static_cast<float>(cells));
        Complex value{};
        for (int source = 0; source < level.meshes.tree.species.sources; ++source)
            value = value + level.massOf(source).modes[mode].scaled(gaussiansAt(dot(k, k), source));
        value = value.scaled(influenceAt(k.x) * influenceAt(k.y) * influenceAt(k.z) /
                             std::pow(static_cast<float>(cells), 3.0F));
        level.gravityPart(3).modes[mode] = value;
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float slope = 2 * mode[axis] == cells ? 0 : k[axis];
            level.gravityPart(axis).modes[mode] = {-slope * value.im, slope * value.re};
        }
    }

private:
    /// The mean is that which cancels the steeper Gaussians', and so leaves the potential none.
    [[nodiscard]] PMSIM_HD float gaussiansAt(float kSquared, int source) const {
        constexpr auto volume =
            static_cast<float>(weightPerRate * std::numbers::pi / std::numbers::inv_sqrtpi);
        auto rateSquared = static_cast<float>(square(steepRate));
        if (kSquared == 0) return -volume / rateSquared;
        const Species& all = level.meshes.tree.species;
        const float softening =
            all.kernel == SofteningKernel::Spline
                ? 0
                : square(cellsPerLength) * pairSofteningSquared(square(all.softening[species]),
                                                                square(all.softening[source]));
        float sum = 0;
        while (kSquared < 80 * rateSquared) {
            sum += volume / rateSquared *
                   std::exp(-kSquared / (4 * rateSquared) - rateSquared * softening);
            rateSquared /= 2;
        }
        return sum;
    }
};

struct HandToBlocks {
    WholeLevel level;
    int species;

    PMSIM_HD void operator()(std::int64_t item) const {
        const Block& block = level.meshes.tree.blocks[level.firstBlock + item / nodesInBlock];
        if (block.species != species) return;
        const auto own = static_cast<int>(item % nodesInBlock);
        const Int3 node =
            block.place.as<int>() * int{blockCells} - Int3{1, 1, 1} +
            Int3{own / square(blockNodes), own / blockNodes % blockNodes, own % blockNodes};
        const auto part = [&](int n) { return level.gravityPart(n).real().periodic(node); };
        level.meshes.gravity[block.gravitySlot][own] =
            gravityOf({part(0), part(1), part(2)}, part(3), block.cellsPerLength);
    }
};

template <class Backend>
class PeriodicSolve {
public:
    /// Gives each block of the outermost level its gravity.
    void operator()(const BlockMeshes& meshes, const TreeSize& size) {
        const int number = meshes.outermostLevel;
        const Species& species = meshes.tree.species;
        const Int3 cells = Int3{1, 1, 1} * (blockCells << number);
        RealFft<Backend>& fft = transforms_.try_emplace(number, cells, Ranks{}).first->second;
        const std::size_t places = static_cast<std::size_t>(species.count) << 3 * number;
        if (blockAt_.size() < places) {
            blockAt_ = ArrayOn<Backend, int>(places);
            modes_ = ArrayOn<Backend, Complex>(fft.size() * (4 + species.sources));
            Backend::forEach(modes_.size(),
                             Fill<Complex>{modes_.data(), {}});  // The FFT reads its padding.
        }
        const WholeLevel level{meshes, size.firstOfLevel[number], blockAt_.data(),
                               fft.over(modes_.data()), static_cast<std::int64_t>(fft.size())};
        const std::int64_t blocks = size.firstOfLevel[number + 1] - level.firstBlock;

        Backend::forEach(places, Fill<int>{blockAt_.data(), noBlock});
        Backend::forEach(blocks, IndexBlock{level});
        for (int source = 0; source < species.sources; ++source) {
            Backend::forEachNode(cells, CollectMass{level, source});
            fft.forward(level.massOf(source));
        }
        for (int target = 0; target < species.count; ++target) {
            Backend::forEachNode(level.firstMesh.modes.cells,
                                 ApplyGreen{level, target, static_cast<float>(cells.x)});
            for (int part = 0; part < 4; ++part) fft.inverse(level.gravityPart(part));
            Backend::forEach(blocks * nodesInBlock, HandToBlocks{level, target});
        }
    }

private:
    std::map<int, RealFft<Backend>> transforms_;  ///< By level, which follows the number of bodies.
    ArrayOn<Backend, int> blockAt_;
    ArrayOn<Backend, Complex> modes_;
};

}  // namespace pmsim::adaptive
