// The textbook kernels of direct summation, each one step faster than the last. All give a thread
// one target.
#pragma once

#include <limits>

#include "cuda/runtime.cuh"
#include "gravity/direct/direct_config.hpp"

namespace pmsim::gpu {

/// Body i, or past the end one so far away that its distance overflows and its pull is exactly 0.
template <class Real>
__device__ PointMass<Real> bodyOrPadding(const PairProblem<Real>& problem, unsigned i) {
    constexpr Real farAway = std::numeric_limits<Real>::max() / 4;
    if (i < static_cast<unsigned>(problem.count)) return problem.bodies[i];
    return {{farAway, 0, 0}, 0};
}

namespace ladder {

__device__ inline unsigned ownTarget() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <bool WithPotential, class Real>
__device__ void addPull(const PointMass<Real>& target, const PointMass<Real>& source, bool isSelf,
                        Real softeningSquared, GravityOf<Real>& sum) {
    Pair<Real> pair(target.position, source.position, softeningSquared);
    if (isSelf) pair.keepWherePositive(0);
    pair.template pullTarget<WithPotential>(source.mass, sum);
}

/// `global`: the sum lives in global memory, and is read and written for every source.
template <class Real, bool WithPotential>
__global__ void sumInGlobalMemory(const PairProblem<Real> problem, GravityOf<Real>* gravity) {
    const unsigned i = ownTarget();
    const auto count = static_cast<unsigned>(problem.count);
    if (i >= count) return;
    gravity[i] = {};
#pragma unroll 1
    for (unsigned j = 0; j < count; ++j) {
        addPull<WithPotential>(problem.bodies[i], problem.bodies[j], i == j,
                               problem.softeningSquared, gravity[i]);
        asm volatile("" ::: "memory");  // Keeps the compiler from making this the next rung.
    }
}

/// `register`: the target and its sum stay in registers.
template <class Real, bool WithPotential>
__global__ void sumInRegisters(const PairProblem<Real> problem, GravityOf<Real>* gravity) {
    const unsigned i = ownTarget();
    const auto count = static_cast<unsigned>(problem.count);
    if (i >= count) return;
    const PointMass<Real> target = problem.bodies[i];
    GravityOf<Real> sum{};
#pragma unroll 1
    for (unsigned j = 0; j < count; ++j)
        addPull<WithPotential>(target, problem.bodies[j], i == j, problem.softeningSquared, sum);
    gravity[i] = sum;
}

/// The block reads each tile of sources into shared memory once. Only the block's own tile needs
/// the test for a body meeting itself.
template <class Real, bool WithPotential, int Unroll>
__device__ GravityOf<Real> pullOfTiles(const PairProblem<Real>& sources,
                                       const PairProblem<Real>& problem) {
    auto* const tile = sharedMemory<PointMass<Real>>();
    const PointMass<Real> target = bodyOrPadding(problem, ownTarget());
    GravityOf<Real> sum{};
    const auto addTile = [&](bool ownTile) {
#pragma unroll 1
        for (unsigned first = 0; first < blockDim.x; first += Unroll) {
            PMSIM_UNROLL
            for (int n = 0; n < Unroll; ++n) {
                addPull<WithPotential>(target, tile[first + n], ownTile && first + n == threadIdx.x,
                                       problem.softeningSquared, sum);
            }
        }
    };
    for (unsigned block = 0; block * blockDim.x < static_cast<unsigned>(sources.count); ++block) {
        tile[threadIdx.x] = bodyOrPadding(sources, block * blockDim.x + threadIdx.x);
        __syncthreads();
        if (block == blockIdx.x && sources.bodies == problem.bodies) {
            addTile(true);
        } else {
            addTile(false);
        }
        __syncthreads();
    }
    return sum;
}

/// `shared`, and `unrolled` when `Unroll` is above 1.
template <class Real, bool WithPotential, int Unroll>
__global__ void sumFromSharedTiles(const PairProblem<Real> problem, GravityOf<Real>* gravity) {
    const auto sum = pullOfTiles<Real, WithPotential, Unroll>(problem, problem);
    if (ownTarget() < static_cast<unsigned>(problem.count)) gravity[ownTarget()] = sum;
}

/// The same for sources from another rank.
template <class Real, bool WithPotential, int Unroll>
__global__ void addFromSharedTiles(const PairProblem<Real> sources, const PairProblem<Real> targets,
                                   GravityOf<Real>* gravity) {
    const auto sum = pullOfTiles<Real, WithPotential, Unroll>(sources, targets);
    if (ownTarget() < static_cast<unsigned>(targets.count)) gravity[ownTarget()] += sum;
}

}  // namespace ladder
}  // namespace pmsim::gpu
