#pragma once

#include <cuda/atomic>

#include "cuda/runtime.cuh"

namespace pmsim::gpu {

/// Hands out the blocks of a tree in order, one to each thread block. That may wait for any which
/// was handed out earlier, since its thread block is already running.
class BlockQueue {
public:
    /// `progress` has room for one more than the blocks.
    BlockQueue(int* progress, int blocks) : taken_(progress), isDone_(progress + 1) {
        PMSIM_CHECK(cudaMemsetAsync(progress, 0, (blocks + 1) * sizeof(int), cudaStreamPerThread));
    }

    /// All the threads call this, and `announce`.
    [[nodiscard]] __device__ int takeTurn() const {
        __shared__ int turn;
        if (threadIdx.x == 0) turn = atomicAdd(taken_, 1);
        __syncthreads();
        return turn;
    }

    __device__ void announce(int block) const {
        __syncthreads();
        if (threadIdx.x == 0) Flag(isDone_[block]).store(1, cuda::memory_order_release);
    }

    /// One thread waits, and a barrier then lets the others read what was written.
    __device__ void waitFor(int block) const {
        while (Flag(isDone_[block]).load(cuda::memory_order_acquire) == 0) __nanosleep(100);
    }

private:
    using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

    int* taken_;
    int* isDone_;
};

}  // namespace pmsim::gpu
