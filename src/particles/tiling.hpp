// The fused kernels work on chunks of particles that lie in one tile of the mesh. A chunk copies
// a window (its tile plus a margin) into fast memory, and its particles gather and deposit there.
// A particle that has strayed beyond the window uses the whole mesh instead, with the same
// arithmetic, so results never depend on when the particles were last sorted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "particles/particle_view.hpp"
#include "physics/mesh.hpp"

namespace pmsim {

/// How a backend likes its work cut.
struct TilingPolicy {
    Int3 tileCells;
    std::uint32_t maxChunkSize;   ///< Larger tiles are split, to balance the load.
    std::uint32_t minWindowLoad;  ///< With fewer particles, a window does not repay its copying.
    double sortCostInStrays;      ///< What sorting costs per particle, if one stray costs 1.
};

/// The particles [begin, end) and the first cell of their tile.
struct Chunk {
    std::uint32_t begin;
    std::uint32_t end;
    Int3 corner;
    bool hasWindow;
};

/// The tiles of a mesh, numbered with z varying fastest. A slab has one more, for whatever is in
/// another rank's.
struct Tiling {
    MeshGeometry mesh;
    Int3 tileCells;
    Vec3f tilesPerCell;
    Int3 tiles;

    static Tiling of(const MeshGeometry& mesh, const Int3& tileCells);

    [[nodiscard]] std::uint32_t tileCount() const {
        return static_cast<std::uint32_t>(volume(tiles)) + (mesh.slab.isCut() ? 1 : 0);
    }

    [[nodiscard]] PMSIM_HD std::uint32_t tileOf(const VectorColumns& position,
                                                std::int64_t i) const {
        Vec3f u = mesh.coordinatesOf(position.load(i));
        if (mesh.slab.isCut()) u.x = static_cast<float>(mesh.slab.placeOf(static_cast<int>(u.x)));
        const bool isOwn = !mesh.slab.isCut() || u.x < static_cast<float>(mesh.slab.owned);
        u = productOf(u, tilesPerCell);
        const auto along = [&](int axis) {
            return std::min(static_cast<int>(u[axis]), tiles[axis] - 1);
        };
        return isOwn ? (along(0) * tiles.y + along(1)) * tiles.z + along(2)
                     : tiles.x * tiles.y * tiles.z;
    }

    [[nodiscard]] Int3 cornerOf(std::uint32_t tile) const;
};

/// Stands in for tiles, to sort by a number that each particle has been given.
struct GivenBins {
    const std::uint32_t* bin;
    std::uint32_t count;

    [[nodiscard]] std::uint32_t tileCount() const { return count; }
    [[nodiscard]] PMSIM_HD std::uint32_t tileOf(const VectorColumns& /*position*/,
                                                std::int64_t i) const {
        return bin[i];
    }
};

/// Finds clouds in a window.
class Window {
public:
    /// A window of `nodes` nodes, centred on the chunk's tile of `tileCells` cells. A cloud fits
    /// if its `support` nodes do, with `reach` more on either side.
    PMSIM_HD Window(const Chunk& chunk, const Int3& cells, const Int3& tileCells, const Int3& nodes,
                    int support, int reach)
        : cells_(cells), reach_(reach) {
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int margin = (nodes[axis] - tileCells[axis]) / 2;
            lowestFirst_[axis] = wrapIndex(chunk.corner[axis] - margin + reach, cells[axis]);
            places_[axis] = chunk.hasWindow ? nodes[axis] - 2 * reach - (support - 1) : 0;
        }
    }

    /// The mesh's index for the window's node `local` along `axis`.
    [[nodiscard]] PMSIM_HD int meshIndex(int axis, int local) const {
        return wrapIndex(lowestFirst_[axis] - reach_ + local, cells_[axis]);
    }

    /// The offset of a cloud's `first` node in an array over the window, or -1 if it does not fit.
    [[nodiscard]] PMSIM_HD int locate(const Int3& first, const Int3& stride) const {
        // As unsigned numbers, the smaller of the two is the one that is not negative.
        const auto along = [&](int axis) {
            const int place = first[axis] - lowestFirst_[axis];
            return static_cast<int>(std::min<unsigned>(place, place + cells_[axis]));
        };
        const Int3 place{along(0), along(1), along(2)};
        const Int3 room = places_ - place;
        const int least = std::min(room.x, room.y);
        return std::min(least, room.z) > 0 ? dot(place + Int3{reach_, reach_, reach_}, stride) : -1;
    }

private:
    Int3 cells_;
    int reach_;
    Int3 lowestFirst_{};
    Int3 places_{};
};

/// Cuts sorted particles into chunks. Tile t holds the particles [tileStarts[t], tileStarts[t+1]).
std::vector<Chunk> planChunks(std::span<const std::uint32_t> tileStarts, const Tiling& tiling,
                              const TilingPolicy& policy);

/// Cuts particles in no particular order into chunks without windows.
std::vector<Chunk> planUnsortedChunks(std::uint32_t particleCount, const TilingPolicy& policy);

}  // namespace pmsim
