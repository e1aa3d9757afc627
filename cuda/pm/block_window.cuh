// A block's copy, in shared memory, of the part of the mesh around one tile. The block has one
// thread for each (y, z) of the window, so copying in and out needs no index arithmetic.
#pragma once

#include <cuda_pipeline.h>

#include <cstdint>

#include "gravity/pm/sweep.hpp"
#include "particles/tiling.hpp"

namespace pmsim::gpu {

/// Tiles are 16 cells wide in y and z. Their depth in x is a multiple of four.
inline constexpr int tileWidth = 16;
inline constexpr int windowPadding = 8;
inline constexpr int windowWidth = tileWidth + windowPadding;
inline constexpr int sweepBlockSize = windowWidth * windowWidth;

/// The odd plane stride spreads a thin disc over all banks.
inline constexpr int windowPlaneStride = sweepBlockSize + 1;

/// The 32-bit words in one window around a tile that is `tileDepth` cells deep.
PMSIM_HD constexpr int windowWords(int tileDepth) {
    return (tileDepth + windowPadding) * windowPlaneStride;
}

/// The arguments of a kernel that gives each chunk a block.
struct SweepLaunch {
    Sweep sweep;
    const Chunk* chunks;
    int tileDepth;
};

__device__ inline int threadInBlock() {
    return static_cast<int>(threadIdx.y * windowWidth + threadIdx.x);
}

/// Waits until the whole block has loaded and cleared its windows.
__device__ inline void waitForWindows() {
    __pipeline_wait_prior(0);
    __syncthreads();
}

template <class Scheme, class Stencil>
class BlockWindow {
public:
    __device__ BlockWindow(const SweepLaunch& launch, const Chunk& chunk, float* shared)
        : sweep_(launch.sweep),
          depth_(chunk.hasWindow ? launch.tileDepth + windowPadding : 0),
          window_(chunk, sweep_.mesh.cells, {launch.tileDepth, tileWidth, tileWidth},
                  {launch.tileDepth + windowPadding, windowWidth, windowWidth}, Scheme::support,
                  Stencil::reach),
          potential_(shared),
          mass_(reinterpret_cast<std::uint32_t*>(shared + windowWords(launch.tileDepth))) {}

    __device__ void loadPotential() const {
        // Asynchronous copies keep the whole column in flight at once, without registers.
        const auto* const column = ownColumn(sweep_.potential);
        const std::int64_t planeStride = sweep_.potential.planeStride;
        float* to = potential_ + threadInBlock();
        for (int x = 0, meshX = window_.meshIndex(0, 0); x < depth_; meshX = 0) {
            const int run = min(depth_ - x, sweep_.mesh.cells.x - meshX);
            const float* from = column + meshX * planeStride;
#pragma unroll 4
            for (int n = 0; n < run; ++n, to += windowPlaneStride, from += planeStride)
                __pipeline_memcpy_async(to, from, sizeof(float));
            x += run;
        }
        __pipeline_commit();
    }

    __device__ void clearMass() const {
        auto* quads = reinterpret_cast<uint4*>(mass_);
#pragma unroll 1
        for (int n = threadInBlock(); n < depth_ / 4 * windowPlaneStride; n += sweepBlockSize)
            quads[n] = {0, 0, 0, 0};
    }

    __device__ void flushMass() const {
        Quanta* const column = ownColumn(sweep_.mass);
        constexpr std::ptrdiff_t next = windowPlaneStride;
        const std::uint32_t* from = mass_ + threadInBlock();
        int meshX = window_.meshIndex(0, 0);
#pragma unroll 1
        for (int x = 0; x < depth_; x += 4, from += 4 * next) {
            const std::array sums{from[0], from[next], from[2 * next], from[3 * next]};
            if ((sums[0] | sums[1] | sums[2] | sums[3]) != 0) {
                PMSIM_UNROLL
                for (int n = 0; n < 4; ++n) {
                    const int plane = wrapNearIndex(meshX + n, sweep_.mesh.cells.x);
                    if (sums[n] != 0)
                        addAtomically(column[plane * sweep_.mass.planeStride], sums[n]);
                }
            }
            meshX = wrapNearIndex(meshX + 4, sweep_.mesh.cells.x);
        }
    }

    /// The cloud's place in the window, or -1 if it does not fit.
    __device__ int locate(const Cloud<Scheme>& cloud) const {
        return window_.locate(cloud.first(), stride());
    }

    __device__ Gravity gravityAt(const Cloud<Scheme>& cloud, int place) const {
        const float* first = potential_ + place;
        const auto phi = [&](const Int3& node) { return first[dot(node, stride())]; };
        return cloud.interpolate([&](const Int3& offset) {
            return gravityAtNode<Stencil>(phi, offset, sweep_.mesh.cellsPerLength);
        });
    }

    /// The window holds the low 32 bits of each sum. A carry goes straight to the mesh.
    __device__ void deposit(const Cloud<Scheme>& cloud, int place, float quanta) const {
        constexpr int support = Scheme::support;
        std::uint32_t* first = mass_ + place;
        std::uint32_t carries = 0;  // One bit for each node of the cloud.
        cloud.spread(quanta, [&](const Int3& offset, float share) {
            const auto amount = roundToQuanta<std::uint32_t>(share);
            const std::uint32_t before = atomicAdd(first + dot(offset, stride()), amount);
            if (before + amount < before)
                carries |= 1U << ((offset.x * support + offset.y) * support + offset.z);
        });
        for (; carries != 0; carries &= carries - 1) {
            const int bit = __ffs(static_cast<int>(carries)) - 1;
            const Int3 offset{bit / (support * support), bit / support % support, bit % support};
            addAtomically(sweep_.mass.periodic(cloud.first() + offset), Quanta{1} << 32);
        }
    }

private:
    __device__ static constexpr Int3 stride() { return {windowPlaneStride, windowWidth, 1}; }

    /// The node at x = 0 on this thread's line along x.
    template <class T>
    __device__ T* ownColumn(const MeshView<T>& mesh) const {
        return &mesh[{0, window_.meshIndex(1, static_cast<int>(threadIdx.y)),
                      window_.meshIndex(2, static_cast<int>(threadIdx.x))}];
    }

    const Sweep& sweep_;
    int depth_;
    Window window_;
    float* potential_;
    std::uint32_t* mass_;
};

}  // namespace pmsim::gpu
