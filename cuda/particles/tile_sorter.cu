#include "cuda/particles/tile_sorter.cuh"

#include <array>
#include <numeric>

#include "cuda/runtime.cuh"

namespace pmsim::gpu {
namespace {

constexpr int blockSize = 512;
constexpr int itemsPerThread = 4;
constexpr std::uint32_t noTile = ~0U;

/// A block's count of its particles by tile. They lie in few tiles, so a small hash table saves
/// nearly all global atomics, which would queue up on the densest tiles.
struct TileCounts {
    static constexpr int slotBits = 9;
    static_assert(1 << slotBits == blockSize, "each thread looks after one slot");

    std::array<std::uint32_t, blockSize> tile;
    std::array<std::uint32_t, blockSize> count;

    /// Fibonacci hashing, which keeps the neighbours of a tile apart along every axis.
    __device__ static std::uint32_t slotOf(std::uint32_t tile) {
        return tile * 0x9E3779B9U >> (32 - slotBits);
    }
};

/// Advances each tile's cursor by its number of particles. Unless `destination` is null, it
/// receives the cursor value that each particle claimed.
template <class Tiles>
__global__ void __launch_bounds__(blockSize)
    claimPlaces(const ParticleView particles, const Tiles tiling, std::uint32_t* cursors,
                // NOLINTNEXTLINE(readability-non-const-parameter): it is written to below.
                std::uint32_t* destination) {
    __shared__ TileCounts counts;
    counts.tile[threadIdx.x] = noTile;
    counts.count[threadIdx.x] = 0;

    const auto particle = [](int item) {
        return (std::int64_t{blockIdx.x} * itemsPerThread + item) * blockSize + threadIdx.x;
    };
    std::array<std::uint32_t, itemsPerThread> tiles{};
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        const std::int64_t i = particle(item);
        tiles[item] = i < particles.count ? tiling.tileOf(particles.position, i) : noTile;
    }
    __syncthreads();

    // The lanes of a warp that share a tile claim a run of places together.
    const auto lane = static_cast<int>(threadIdx.x % lanesPerWarp);
    std::array<std::uint32_t, itemsPerThread> places{};
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        const std::uint32_t tile = tiles[item];
        const unsigned peers = __match_any_sync(allLanes, tile);
        const int leader = __ffs(static_cast<int>(peers)) - 1;
        std::uint32_t first = 0;
        if (lane == leader && tile != noTile) {
            const std::uint32_t slot = TileCounts::slotOf(tile);
            const std::uint32_t owner = atomicCAS(&counts.tile[slot], noTile, tile);
            const auto run = static_cast<std::uint32_t>(__popc(peers));
            first = owner == noTile || owner == tile ? atomicAdd(&counts.count[slot], run)
                                                     : atomicAdd(&cursors[tile], run);
        }
        places[item] = __shfl_sync(allLanes, first, leader) + __popc(peers & ((1U << lane) - 1));
    }
    __syncthreads();

    // Each slot's count becomes the first of the places that it claims.
    if (const std::uint32_t tile = counts.tile[threadIdx.x]; tile != noTile)
        counts.count[threadIdx.x] = atomicAdd(&cursors[tile], counts.count[threadIdx.x]);
    if (destination == nullptr) return;
    __syncthreads();

    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        if (tiles[item] == noTile) return;
        const std::uint32_t slot = TileCounts::slotOf(tiles[item]);
        destination[particle(item)] =
            places[item] + (counts.tile[slot] == tiles[item] ? counts.count[slot] : 0);
    }
}

}  // namespace

template <class Tiles>
std::span<const std::uint32_t> TileSorter::place(const Tiles& tiling, const ParticleView& particles,
                                                 std::uint32_t* destination) {
    constexpr std::int64_t perBlock = std::int64_t{blockSize} * itemsPerThread;
    const Grid grid{.blocks = dim3(divideRoundingUp(particles.count, perBlock)),
                    .threads = dim3(blockSize)};

    const std::size_t tiles = tiling.tileCount();
    if (cursors_.size() < tiles) cursors_ = DeviceArray<std::uint32_t>(tiles);
    tileStarts_.resize(tiles + 1);
    cursors_.setToZero();
    launch(claimPlaces<Tiles>, grid, particles, tiling, cursors_.data(), nullptr);
    copyAsync(cursors_.data(), tiles, tileStarts_.data());
    waitForStream();

    std::exclusive_scan(tileStarts_.begin(), tileStarts_.end(), tileStarts_.begin(), 0U);
    copyAsync(tileStarts_.data(), tiles, cursors_.data());
    launch(claimPlaces<Tiles>, grid, particles, tiling, cursors_.data(), destination);
    return tileStarts_;
}

template std::span<const std::uint32_t> TileSorter::place(const GivenBins&, const ParticleView&,
                                                          std::uint32_t*);
template std::span<const std::uint32_t> TileSorter::place(const Tiling&, const ParticleView&,
                                                          std::uint32_t*);

}  // namespace pmsim::gpu
