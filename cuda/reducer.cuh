#pragma once

#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "core/vec3.hpp"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

inline constexpr int reduceBlockSize = 512;

template <class Value, class Term, class Combine>
__global__ void __launch_bounds__(reduceBlockSize)
    reduceInBlocks(std::int64_t count, const Term term, const Combine combine, Value* byBlock) {
    Value value{};
    for (std::int64_t i = std::int64_t{blockIdx.x} * reduceBlockSize + threadIdx.x; i < count;
         i += std::int64_t{gridDim.x} * reduceBlockSize) {
        value = combine(value, term(i));
    }
    value = cub::BlockReduce<Value, reduceBlockSize>().Reduce(value, combine);
    if (threadIdx.x == 0) byBlock[blockIdx.x] = value;
}

/// Combines `term(i)` for each i in [0, count), in an order that depends only on the count.
/// Blocks write their results straight to the host, which saves a launch and a copy.
class Reducer {
public:
    template <class Term, class Combine>
    auto operator()(std::int64_t count, const Term& term, const Combine& combine) {
        using Value = decltype(term(0));
        static_assert(sizeof(Value) <= maxValueBytes);
        auto* byBlock = reinterpret_cast<Value*>(results_->data());
        const auto blocks = std::min<std::int64_t>(
            maxBlocks, divideRoundingUp<std::int64_t>(count, reduceBlockSize));
        launch(reduceInBlocks<Value, Term, Combine>,
               {.blocks = dim3(blocks), .threads = dim3(reduceBlockSize)}, count, term, combine,
               byBlock);
        waitForStream();
        return std::accumulate(byBlock, byBlock + blocks, Value{}, combine);
    }

private:
    static constexpr std::size_t maxBlocks = 512;
    static constexpr std::size_t maxValueBytes = 64;
    using Results = std::array<std::byte, maxBlocks * maxValueBytes>;

    Pinned<Results> results_ = makePinned<Results>();
};

}  // namespace pmsim::gpu
