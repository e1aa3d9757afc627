#include "particles/tiling.hpp"

#include <utility>

namespace pmsim {
namespace {

/// Appends [begin, end) as equal chunks of at most `maxSize` particles.
void appendSplit(const Chunk& whole, std::uint32_t maxSize, std::vector<Chunk>& chunks) {
    const std::uint64_t count = whole.end - whole.begin;
    const auto pieces = divideRoundingUp<std::uint64_t>(count, maxSize);
    for (std::uint64_t piece = 0; piece < pieces; ++piece) {
        Chunk& chunk = chunks.emplace_back(whole);
        chunk.begin = whole.begin + static_cast<std::uint32_t>(count * piece / pieces);
        chunk.end = whole.begin + static_cast<std::uint32_t>(count * (piece + 1) / pieces);
    }
}

/// Particles without a window are several times slower, so their chunks are smaller.
void appendWindowless(std::uint32_t begin, std::uint32_t end, const TilingPolicy& policy,
                      std::vector<Chunk>& chunks) {
    appendSplit({.begin = begin, .end = end, .corner = {}, .hasWindow = false},
                policy.maxChunkSize / 4, chunks);
}

}  // namespace

Tiling Tiling::of(const MeshGeometry& mesh, const Int3& tileCells) {
    Tiling tiling{.mesh = mesh, .tileCells = tileCells, .tilesPerCell = {}, .tiles = {}};
    for (int axis = 0; axis < 3; ++axis) {
        tiling.tilesPerCell[axis] = 1 / static_cast<float>(tileCells[axis]);
        tiling.tiles[axis] = divideRoundingUp(mesh.cells[axis], tileCells[axis]);
    }
    return tiling;
}

Int3 Tiling::cornerOf(std::uint32_t tile) const {
    const int index = static_cast<int>(tile);
    return {index / tiles.z / tiles.y * tileCells.x, index / tiles.z % tiles.y * tileCells.y,
            index % tiles.z * tileCells.z};
}

std::vector<Chunk> planChunks(std::span<const std::uint32_t> tileStarts, const Tiling& tiling,
                              const TilingPolicy& policy) {
    std::vector<Chunk> chunks;
    std::uint32_t planned = tileStarts.front();
    for (std::uint32_t tile = 0; tile + 1 < tileStarts.size(); ++tile) {
        const std::uint32_t start = tileStarts[tile];
        const std::uint32_t end = tileStarts[tile + 1];
        if (end - start < policy.minWindowLoad) continue;
        appendWindowless(planned, start, policy, chunks);
        appendSplit(
            {.begin = start, .end = end, .corner = tiling.cornerOf(tile), .hasWindow = true},
            policy.maxChunkSize, chunks);
        planned = end;
    }
    appendWindowless(planned, tileStarts.back(), policy, chunks);

    // Small chunks go last, where they fill the gaps that the large ones leave. Otherwise the
    // order stays, since neighbouring tiles share cache lines of the mesh.
    std::ranges::sort(chunks, {}, [&](const Chunk& chunk) {
        const bool small = chunk.hasWindow && chunk.end - chunk.begin <= policy.maxChunkSize / 2;
        return std::pair(small, chunk.begin);
    });
    return chunks;
}

std::vector<Chunk> planUnsortedChunks(std::uint32_t particleCount, const TilingPolicy& policy) {
    std::vector<Chunk> chunks;
    appendWindowless(0, particleCount, policy, chunks);
    return chunks;
}

}  // namespace pmsim
