#pragma once

#include <array>
#include <cstdint>

#include "core/exact_sum.hpp"
#include "cuda/warp.cuh"
#include "physics/conserved.hpp"
#include "stepper/sweep.hpp"

namespace pmsim::gpu {

/// The conserved sums in two parts that add without rounding, so that threads may add their
/// shares in any order and still give the same bits.
struct ExactTotals {
    static constexpr int quantities = 8;

    struct Splitters {
        ExactSplitter energy, momentum, angularMomentum;

        Splitters(const ConservedBounds& bounds, std::int64_t count)
            : energy(bounds.energy, count),
              momentum(bounds.momentum, count),
              angularMomentum(bounds.angularMomentum, count) {}
    };

    std::array<double, quantities> coarse;
    std::array<double, quantities> fine;

    __device__ void add(const Conserved& terms, const Splitters& splitters) {
        const auto addTo = [&](int quantity, double term, const ExactSplitter& splitter) {
            const ExactSplitter::Parts parts = splitter.split(term);
            coarse[quantity] += parts.coarse;
            fine[quantity] += parts.fine;
        };
        addTo(0, terms.kinetic, splitters.energy);
        addTo(1, terms.potential, splitters.energy);
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            addTo(2 + axis, terms.momentum[axis], splitters.momentum);
            addTo(5 + axis, terms.angularMomentum[axis], splitters.angularMomentum);
        }
    }

    /// Adds the whole block's shares to `totals`. Every thread of the block must call it, and
    /// `scratch` is shared memory for one ExactTotals a warp that no thread still needs.
    __device__ void addBlockTo(ExactTotals* totals, ExactTotals* scratch) const {
        const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
        PMSIM_UNROLL
        for (int quantity = 0; quantity < quantities; ++quantity) {
            const double warpCoarse = warpSum(coarse[quantity]);
            const double warpFine = warpSum(fine[quantity]);
            if (thread % lanesPerWarp != 0) continue;
            scratch[thread / lanesPerWarp].coarse[quantity] = warpCoarse;
            scratch[thread / lanesPerWarp].fine[quantity] = warpFine;
        }
        __syncthreads();
        if (thread >= quantities) return;
        double blockCoarse = 0;
        double blockFine = 0;
        for (unsigned warp = 0; warp < blockDim.x * blockDim.y / lanesPerWarp; ++warp) {
            blockCoarse += scratch[warp].coarse[thread];
            blockFine += scratch[warp].fine[thread];
        }
        atomicAdd(&totals->coarse[thread], blockCoarse);
        atomicAdd(&totals->fine[thread], blockFine);
    }

    [[nodiscard]] Conserved rounded() const {
        const auto sum = [&](int quantity) { return coarse[quantity] + fine[quantity]; };
        return {.kinetic = sum(0),
                .potential = sum(1),
                .momentum = {sum(2), sum(3), sum(4)},
                .angularMomentum = {sum(5), sum(6), sum(7)}};
    }
};

}  // namespace pmsim::gpu
