// Computes each pair once, reproducibly.
//
// A block takes one meeting of two tiles. Each thread keeps several targets in registers. A warp
// takes 32 sources at a time and passes their sums round its lanes, so that each source meets all
// the warp's targets. Both tiles' partial sums go to slots that no other block writes, and a second
// kernel adds the slots in a fixed order.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/direct/pair_ladder.cuh"
#include "cuda/runtime.cuh"

namespace pmsim::gpu::symmetric {

template <class Real>
inline constexpr int targetsPerThread = sizeof(Real) == sizeof(float) ? 8 : 4;

/// Each warp holds its 32 sources twice in a row, so that a lane reads them without wrapping.
inline constexpr int sharedBodiesPerThread = 2;

/// The rounds [firstRound, firstRound + gridDim.y) of a pairing. Each round has two slots, for its
/// targets and for its sources, and a slot holds a sum for every body of every tile.
template <class Real>
struct Rounds {
    PairProblem<Real> problem;
    TilePairing pairing;
    int firstRound;
    GravityOf<Real>* slots;
};

/// One thread's targets and their sums.
template <class Real, bool WithPotential, bool EqualMasses>
class Targets {
public:
    static constexpr int count = targetsPerThread<Real>;

    /// The targets of a warp are consecutive bodies, `count` rows of 32 from `first` on.
    __device__ Targets(const PairProblem<Real>& problem, unsigned first)
        : softeningSquared_(problem.softeningSquared) {
        PMSIM_UNROLL
        for (int row = 0; row < count; ++row)
            bodies_[row] = bodyOrPadding(problem, first + row * lanesPerWarp);
    }

    /// Meets the warp's 32 sources, and adds to `reaction`, the sum of this lane's own source.
    /// If they are themselves the targets of `ownRow`, a lane skips the one that it starts with.
    template <bool SameTile>
    __device__ void meet(const PointMass<Real>* sources, int ownRow, GravityOf<Real>& reaction) {
#pragma unroll 4
        for (int turn = 0; turn < lanesPerWarp; ++turn) {
            const PointMass<Real> source = sources[turn];
            PMSIM_UNROLL
            for (int row = 0; row < count; ++row) {
                Pair<Real> pair(bodies_[row].position, source.position, softeningSquared_);
                if (SameTile && turn == 0 && row == ownRow) pair.keepWherePositive(0);
                pair.template pullTarget<WithPotential>(massOf(source), sums_[row]);
                if (!SameTile)
                    pair.template pullSource<WithPotential>(massOf(bodies_[row]), reaction);
            }
            if (!SameTile) passOn(reaction);
        }
    }

    __device__ void store(GravityOf<Real>* first) const {
        PMSIM_UNROLL
        for (int row = 0; row < count; ++row)
            first[std::ptrdiff_t{row} * lanesPerWarp] = sums_[row];
    }

private:
    /// Each lane takes over the sum of the source that it meets next.
    __device__ static void passOn(GravityOf<Real>& reaction) {
        const auto take = [](Real& value) {
            value =
                __shfl_sync(allLanes, value, static_cast<int>((threadIdx.x + 1) % lanesPerWarp));
        };
        take(reaction.acceleration.x);
        take(reaction.acceleration.y);
        take(reaction.acceleration.z);
        if (WithPotential) take(reaction.potential);
    }

    __device__ static Real massOf(const PointMass<Real>& body) {
        return EqualMasses ? 1 : body.mass;
    }

    std::array<PointMass<Real>, count> bodies_;
    std::array<GravityOf<Real>, count> sums_{};
    Real softeningSquared_;
};

template <class Real, bool WithPotential, bool EqualMasses>
__global__ void __launch_bounds__(maxDirectBlockSize) meetTiles(const Rounds<Real> rounds) {
    constexpr int rows = targetsPerThread<Real>;
    const unsigned lane = threadIdx.x % lanesPerWarp;
    const unsigned warp = threadIdx.x / lanesPerWarp;
    const unsigned warps = blockDim.x / lanesPerWarp;
    const unsigned tileSize = blockDim.x * rows;
    const auto tile = static_cast<int>(blockIdx.x);
    const int round = rounds.firstRound + static_cast<int>(blockIdx.y);
    // This lane's first body in one warp's part of a tile.
    const auto firstBody = [&](int inTile, unsigned part) {
        return inTile * tileSize + part * rows * lanesPerWarp + lane;
    };

    const std::size_t slotSize = std::size_t{gridDim.x} * tileSize;
    GravityOf<Real>* const targetSlot = rounds.slots + 2 * slotSize * blockIdx.y;
    GravityOf<Real>* const sourceSlot = targetSlot + slotSize;
    PointMass<Real>* const sources =
        sharedMemory<PointMass<Real>>() + (warp * sharedBodiesPerThread * lanesPerWarp + lane);

    Targets<Real, WithPotential, EqualMasses> targets(rounds.problem, firstBody(tile, warp));
    // The warps work on different parts of the source tile, and all move on together.
    for (unsigned stage = 0; stage < warps; ++stage) {
        const unsigned first =
            firstBody(rounds.pairing.partner(tile, round), (warp + stage) % warps);
#pragma unroll 1
        for (int row = 0; row < rows; ++row) {
            const unsigned j = first + row * lanesPerWarp;
            sources[0] = sources[lanesPerWarp] = bodyOrPadding(rounds.problem, j);
            GravityOf<Real> reaction = stage > 0 ? sourceSlot[j] : GravityOf<Real>{};
            __syncwarp();
            if (round == 0) {
                targets.template meet<true>(sources, stage == 0 ? row : -1, reaction);
            } else if (rounds.pairing.meets(tile, round)) {
                targets.template meet<false>(sources, -1, reaction);
            }
            sourceSlot[j] = reaction;
            __syncwarp();
        }
        __syncthreads();
    }
    targets.store(targetSlot + firstBody(tile, warp));
}

inline constexpr int addBlockSize = 64;

template <class Real>
__global__ void __launch_bounds__(addBlockSize)
    addSlots(const Rounds<Real> rounds, int slotCount, std::size_t slotSize,
             GravityOf<Real>* gravity) {
    const unsigned i = blockIdx.x * addBlockSize + threadIdx.x;
    if (i >= static_cast<unsigned>(rounds.problem.count)) return;
    GravityOf<double> sum{};
    if (rounds.firstRound > 0) sum = gravity[i].template as<double>();
#pragma unroll 16
    for (int slot = 0; slot < slotCount; ++slot)
        sum += GravityOf<Real>(rounds.slots[slot * slotSize + i]).template as<double>();
    gravity[i] = sum.as<Real>();
}

}  // namespace pmsim::gpu::symmetric
