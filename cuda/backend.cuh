#pragma once

#include <cooperative_groups.h>

#include <cstddef>
#include <cstdint>

#include "backend/block_kernel.hpp"
#include "cuda/adaptive/block_mesher.cuh"
#include "cuda/adaptive/near_pair_summer.cuh"
#include "cuda/direct/pair_summer.cuh"
#include "cuda/fft/pencil_convolver.cuh"
#include "cuda/fft/plane_transform.cuh"
#include "cuda/fft/real_fft.cuh"
#include "cuda/particles/key_sorter.cuh"
#include "cuda/particles/tile_sorter.cuh"
#include "cuda/pm/sweeper.cuh"
#include "cuda/reducer.cuh"
#include "cuda/runtime.cuh"
#include "cuda/stage_clock.cuh"

namespace pmsim {

namespace gpu {

template <class Kernel>
__global__ void __launch_bounds__(maxBlockSize)
    runBlockKernel(const __grid_constant__ Kernel kernel) {
    auto* const shared = sharedMemory<float>();
    const ThreadIndex thread{.block = Vec3<unsigned>{blockIdx.x, blockIdx.y, blockIdx.z}.as<int>(),
                             .thread = static_cast<int>(threadIdx.x),
                             .blockSize = static_cast<int>(blockDim.x)};
    if constexpr (StagingKernel<Kernel>) {
        kernel.stage(thread, shared);
        __syncthreads();
    }
    kernel.compute(thread, shared);
}

template <class Body>
__global__ void runOverNodes(const Int3 extent, const __grid_constant__ Body body) {
    const Int3 node = Vec3<unsigned>{blockIdx.z, blockIdx.y * blockDim.y + threadIdx.y,
                                     blockIdx.x * blockDim.x + threadIdx.x}
                          .as<int>();
    if (node.y < extent.y && node.z < extent.z) body(node);
}

/// Small, so that a thread may have many registers.
inline constexpr int longBlockSize = 128;

template <class Body>
__global__ void __launch_bounds__(longBlockSize)
    runLongItems(std::int64_t count, const __grid_constant__ Body body) {
    const std::int64_t item = std::int64_t{blockIdx.x} * longBlockSize + threadIdx.x;
    if (item < count) body(item);
}

inline constexpr int stagesBlockSize = 512;

template <class Work>
__global__ void __launch_bounds__(stagesBlockSize) runStages(const __grid_constant__ Work work) {
    const auto grid = cooperative_groups::this_grid();
    // Consecutive warps are in different blocks, which spreads a small stage over the whole device.
    const unsigned first = (threadIdx.x / lanesPerWarp * gridDim.x + blockIdx.x) * lanesPerWarp +
                           threadIdx.x % lanesPerWarp;
    const unsigned threads = gridDim.x * stagesBlockSize;
    for (int stage = 0;; ++stage) {
        const std::int64_t count = work.itemsIn(stage);
        if (count == 0) return;
        for (std::int64_t item = first; item < count; item += threads) work(stage, item);
        grid.sync();
    }
}

}  // namespace gpu

/// A DeviceBackend.
struct GpuBackend {
    template <class T>
    using Array = gpu::DeviceArray<T>;

    template <class Real>
    using PairSummer = gpu::PairSummer<Real>;
    using BlockMesher = gpu::BlockMesher;
    using KeySorter = gpu::KeySorter;
    using NearPairSummer = gpu::NearPairSummer;
    using PencilConvolver = gpu::PencilConvolver;
    using PencilFft = gpu::PencilFft;
    using PlaneFft = gpu::PlaneFft;
    using PlaneTransform = gpu::PlaneTransform;
    using Reducer = gpu::Reducer;
    using StageClock = gpu::StageClock;
    using Sweeper = gpu::Sweeper;
    using TileSorter = gpu::TileSorter;
    using Routine = gpu::Graph;

    static constexpr bool isHost = false;
    using Staging = gpu::PinnedBuffer;

    template <class Body>
    static void forEach(std::int64_t count, const Body& body) {
        constexpr int blockSize = 512;
        const OneThreadEach<Body> kernel{count, body};
        launch(kernel, kernel.shape(blockSize));
    }

    template <class Body>
    static void forEachNode(const Int3& extent, const Body& body) {
        constexpr int width = 16;
        gpu::launch(gpu::runOverNodes<Body>,
                    gpu::Grid{.blocks = dim3(divideRoundingUp(extent.z, width),
                                             divideRoundingUp(extent.y, width), extent.x),
                              .threads = dim3(width, width)},
                    extent, body);
    }

    static constexpr int lanes = 1;

    template <class Body>
    static void forEachLong(std::int64_t count, const Body& body) {
        gpu::launch(
            gpu::runLongItems<Body>,
            gpu::Grid{.blocks = dim3(divideRoundingUp<std::int64_t>(count, gpu::longBlockSize)),
                      .threads = dim3(gpu::longBlockSize)},
            count, body);
    }

    template <class Work>
    static void forEachInStages(const Work& work) {
        gpu::launch(gpu::runStages<Work>,
                    gpu::Grid{.blocks = dim3(gpu::deviceAttribute(cudaDevAttrMultiProcessorCount)),
                              .threads = dim3(gpu::stagesBlockSize),
                              .cooperative = true},
                    work);
    }

    template <class Kernel>
    static void launch(const Kernel& kernel, const LaunchShape& shape) {
        gpu::launch(gpu::runBlockKernel<Kernel>,
                    gpu::Grid{.blocks = dim3(shape.blocks.x, shape.blocks.y, shape.blocks.z),
                              .threads = dim3(shape.blockSize),
                              .sharedBytes = shape.sharedFloats * sizeof(float)},
                    kernel);
    }

    template <class T>
    static void copy(const T* from, std::size_t count, T* to) {
        gpu::copyAsync(from, count, to);
    }

    template <class T>
    static void upload(const T* from, std::size_t count, T* to) {
        copy(from, count, to);
        wait();
    }

    template <class T>
    static void download(const T* from, std::size_t count, T* to) {
        copy(from, count, to);
        wait();
    }

    static void wait() { gpu::waitForStream(); }
};

}  // namespace pmsim
