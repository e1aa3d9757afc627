#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/ranks.hpp"
#include "core/vec3.hpp"
#include "cuda/runtime.cuh"
#include "particles/tallies.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim::gpu {

inline constexpr int reduceBlockSize = 512;

template <class Value, class Term, class Combine>
__global__ void __launch_bounds__(reduceBlockSize)
    reduceInBlocks(std::int64_t count, const __grid_constant__ Term term, const Combine combine,
                   Value* byBlock) {
    Value value{};
    for (std::int64_t i = std::int64_t{blockIdx.x} * reduceBlockSize + threadIdx.x; i < count;
         i += std::int64_t{gridDim.x} * reduceBlockSize) {
        value = combine(value, term(i));
    }
    value = cub::BlockReduce<Value, reduceBlockSize>().Reduce(value, combine);
    if (threadIdx.x == 0) byBlock[blockIdx.x] = value;
}

/// With `inShared`, a block adds the low 32 bits of its sums in shared memory, and only carries go
/// straight to the `totals`.
template <class Spread>
__global__ void __launch_bounds__(reduceBlockSize)
    fillBins(std::int64_t count, const Spread spread, int inShared, Quanta* totals) {
    auto* own = sharedMemory<std::uint32_t>();
    for (auto bin = static_cast<int>(threadIdx.x); bin < inShared; bin += reduceBlockSize)
        own[bin] = 0;
    __syncthreads();
    for (std::int64_t i = std::int64_t{blockIdx.x} * reduceBlockSize + threadIdx.x; i < count;
         i += std::int64_t{gridDim.x} * reduceBlockSize) {
        spread(i, [&](int bin, Quanta amount) {
            if (bin < inShared) {
                const auto low = static_cast<std::uint32_t>(amount);
                amount = (amount + atomicAdd(own + bin, low)) >> 32 << 32;
            } else {
                // Neighbouring particles are mostly in one bin, where their atomics would queue.
                namespace groups = cooperative_groups;
                const auto peers = groups::labeled_partition(groups::coalesced_threads(), bin);
                amount = groups::reduce(peers, amount, groups::plus<Quanta>());
                if (peers.thread_rank() > 0) return;
            }
            if (amount != 0) addAtomically(totals[bin], amount);
        });
    }
    __syncthreads();
    for (auto bin = static_cast<int>(threadIdx.x); bin < inShared; bin += reduceBlockSize)
        if (own[bin] != 0) addAtomically(totals[bin], own[bin]);
}

/// Combines `term(i)` for each i in [0, count), in an order that depends only on the count.
/// Blocks write their results straight to the host, which saves a launch and a copy.
/// cpu::Reducer documents the other members.
class Reducer {
public:
    template <class Term, class Combine>
    auto operator()(std::int64_t count, const Term& term, const Combine& combine) {
        using Value = decltype(term(0));
        static_assert(sizeof(Value) <= maxValueBytes);
        auto* byBlock = reinterpret_cast<Value*>(results_->data());
        const int blocks = blocksFor(count);
        launch(reduceInBlocks<Value, Term, Combine>,
               Grid{.blocks = dim3(blocks), .threads = dim3(reduceBlockSize)}, count, term, combine,
               byBlock);
        waitForStream();
        return std::accumulate(byBlock, byBlock + blocks, Value{}, combine);
    }

    template <class Spread>
    std::vector<Quanta> histogram(std::int64_t count, int binCount, const Spread& spread) {
        std::vector<Quanta> totals(binCount);
        if (bins_.size() < totals.size()) bins_ = DeviceArray<Quanta>(binCount);
        PMSIM_CHECK(
            cudaMemsetAsync(bins_.data(), 0, binCount * sizeof(Quanta), cudaStreamPerThread));
        const int inShared = binCount <= maxSharedBins ? binCount : 0;
        launch(fillBins<Spread>,
               Grid{.blocks = dim3(blocksFor(count)),
                    .threads = dim3(reduceBlockSize),
                    .sharedBytes = inShared * sizeof(std::uint32_t)},
               count, spread, inShared, bins_.data());
        copyAsync(bins_.data(), totals.size(), totals.data());
        waitForStream();
        return totals;
    }

    std::vector<double> answer(const Tally& question, const Bodies& bodies, const Ranks& ranks);

private:
    static int blocksFor(std::int64_t count) {
        return static_cast<int>(std::min<std::int64_t>(
            maxBlocks, divideRoundingUp<std::int64_t>(count, reduceBlockSize)));
    }

    static constexpr int maxSharedBins = 8192;
    static constexpr std::size_t maxBlocks = 512;
    static constexpr std::size_t maxValueBytes = 128;
    using Results = std::array<std::byte, maxBlocks * maxValueBytes>;

    Pinned<Results> results_ = makePinned<Results>();
    DeviceArray<Quanta> bins_;
};

}  // namespace pmsim::gpu
