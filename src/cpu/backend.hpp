#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "backend/block_kernel.hpp"
#include "core/host_array.hpp"
#include "cpu/adaptive/block_mesher.hpp"
#include "cpu/adaptive/near_pair_summer.hpp"
#include "cpu/direct/pair_summer.hpp"
#include "cpu/fft/pencil_convolver.hpp"
#include "cpu/fft/plane_transform.hpp"
#include "cpu/fft/real_fft.hpp"
#include "cpu/parallel_for.hpp"
#include "cpu/particles/key_sorter.hpp"
#include "cpu/particles/tile_sorter.hpp"
#include "cpu/pm/sweeper.hpp"
#include "cpu/reducer.hpp"
#include "cpu/simd_clones.hpp"
#include "cpu/stage_clock.hpp"

namespace pmsim {

/// A DeviceBackend.
struct CpuBackend {
    template <class T>
    using Array = HostArray<T>;

    template <class Real>
    using PairSummer = cpu::PairSummer<Real>;
    using BlockMesher = cpu::BlockMesher;
    using KeySorter = cpu::KeySorter;
    using NearPairSummer = cpu::NearPairSummer;
    using PencilConvolver = cpu::PencilConvolver;
    using PencilFft = cpu::PencilFft;
    using PlaneFft = cpu::PlaneFft;
    using PlaneTransform = cpu::PlaneTransform;
    using Reducer = cpu::Reducer;
    using StageClock = cpu::StageClock;
    using Sweeper = cpu::Sweeper;
    using TileSorter = cpu::TileSorter;

    using Routine = std::function<void()>;

    static constexpr bool isHost = true;
    using Staging = std::monostate;

    template <class Body>
    static void forEach(std::int64_t count, const Body& body) {
        cpu::parallelFor(count, count > minParallelCount, body);
    }

    template <class Body>
    static void forEachNode(const Int3& extent, const Body& body) {
        cpu::parallelFor(extent.x, true,
                         [&](std::int64_t x) { overPlane(static_cast<int>(x), extent, body); });
    }

    static constexpr int lanes = 16;

    template <class Body>
    static void forEachLong(std::int64_t count, const Body& body) {
        cpu::parallelFor(count, count > 4, [&](std::int64_t item) { withSimd(item, body); });
    }

    template <class Work>
    static void forEachInStages(const Work& work) {
        for (int stage = 0; work.itemsIn(stage) > 0; ++stage) {
            const std::int64_t count = work.itemsIn(stage);
            cpu::parallelFor(count, count > 256, [&](std::int64_t item) { work(stage, item); });
        }
    }

    /// Blocks in parallel, and the threads of each in turn.
    template <class Kernel>
    static void launch(const Kernel& kernel, const LaunchShape& shape) {
        const std::int64_t threads = volume(shape.blocks) * shape.blockSize;
#pragma omp parallel firstprivate(kernel) if (threads > minParallelCount)
        {
            std::vector<float> shared(shape.sharedFloats);
#pragma omp for collapse(3) schedule(static)
            for (int z = 0; z < shape.blocks.z; ++z) {
                for (int y = 0; y < shape.blocks.y; ++y) {
                    for (int x = 0; x < shape.blocks.x; ++x)
                        runBlock(kernel, {x, y, z}, shape.blockSize, shared.data());
                }
            }
        }
    }

    template <class T>
    static void copy(const T* from, std::size_t count, T* to) {
        constexpr std::size_t piece = 1 << 13;
#pragma omp parallel for schedule(static) if (count > 4 * piece)
        for (std::size_t first = 0; first < count; first += piece)
            std::copy_n(from + first, std::min(piece, count - first), to + first);
    }

    template <class T>
    static void upload(const T* from, std::size_t count, T* to) {
        copy(from, count, to);
    }

    template <class T>
    static void download(const T* from, std::size_t count, T* to) {
        copy(from, count, to);
    }

    static void wait() {}

private:
    static constexpr std::int64_t minParallelCount = 4096;

    template <class Body>
    PMSIM_SIMD_CLONES static void overPlane(int x, const Int3 extent, const Body body) {
        for (int y = 0; y < extent.y; ++y) {
            for (int z = 0; z < extent.z; ++z) body(Int3{x, y, z});
        }
    }

    template <class Body>
    PMSIM_SIMD_CLONES static void withSimd(std::int64_t item, const Body body) {
        body(item);
    }

    template <class Kernel>
    static void runBlock(const Kernel& kernel, const Int3& block, int blockSize, float* shared) {
        if constexpr (StagingKernel<Kernel>) {
            for (int t = 0; t < blockSize; ++t) kernel.stage({block, t, blockSize}, shared);
        }
        for (int t = 0; t < blockSize; ++t) kernel.compute({block, t, blockSize}, shared);
    }
};

}  // namespace pmsim
