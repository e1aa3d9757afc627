// A block kernel is host/device code over (block, thread). CUDA launches it and the CPU loops
// over it, so a machine without a GPU runs the same index arithmetic.
//
// It has `compute(thread, shared)`, and may have `stage(thread, shared)`, which every thread of a
// block finishes before any of them computes. `shared` is the block's shared memory.
#pragma once

#include <cstdint>

#include "core/vec3.hpp"

namespace pmsim {

struct LaunchShape {
    Int3 blocks;
    int blockSize;
    int sharedFloats = 0;
};

struct ThreadIndex {
    Int3 block;
    int thread;
    int blockSize;

    /// The place along the grid's first dimension.
    [[nodiscard]] PMSIM_HD std::int64_t global() const {
        return std::int64_t{block.x} * blockSize + thread;
    }
};

template <class Kernel>
concept StagingKernel = requires(const Kernel kernel, ThreadIndex thread, float* shared) {
    kernel.stage(thread, shared);
};

/// Gives each of `count` elements a thread.
template <class Body>
struct OneThreadEach {
    std::int64_t count;
    Body body;

    [[nodiscard]] LaunchShape shape(int blockSize) const {
        const auto blocks = static_cast<int>(divideRoundingUp<std::int64_t>(count, blockSize));
        return {.blocks = {blocks, 1, 1}, .blockSize = blockSize};
    }

    PMSIM_HD void compute(const ThreadIndex& thread, const float* /*shared*/) const {
        if (thread.global() < count) body(thread.global());
    }
};

}  // namespace pmsim
