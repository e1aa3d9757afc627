#include "cuda/direct/pair_summer.cuh"

#include <algorithm>
#include <cstdint>

#include "backend/reduction.hpp"
#include "cuda/direct/pair_ladder.cuh"
#include "cuda/direct/pair_symmetric.cuh"

namespace pmsim::gpu {
namespace {

/// The closest of one body's encounters with a share of the half of all bodies that follow it
/// cyclically. Neighbouring threads read neighbouring bodies.
template <class Real>
struct EncounterShare {
    static constexpr int sharesPerBody = 16;

    PairProblem<Real> problem;
    Motions<Real> motions;

    PMSIM_HD double operator()(std::int64_t share) const {
        const auto count = static_cast<unsigned>(problem.count);
        const auto i = static_cast<unsigned>(share % count);
        const PointMass<Real> body = problem.bodies[i];
        const Vec3<Real> velocity = motions.velocity[i];
        Real largest = 0;
        for (auto ahead = static_cast<unsigned>(1 + share / count); ahead <= count / 2;
             ahead += sharesPerBody) {
            const unsigned j = std::min(i + ahead, i + ahead - count);  // Wraps, being unsigned.
            largest = larger(largest, motions.rateSquared(body, problem.bodies[j],
                                                          motions.velocity[j] - velocity,
                                                          problem.softeningSquared));
        }
        return largest;
    }
};

template <class Real, bool WithPotential>
auto ladderKernel(DirectKernel kernel) {
    if (kernel == DirectKernel::Global) return ladder::sumInGlobalMemory<Real, WithPotential>;
    if (kernel == DirectKernel::Register) return ladder::sumInRegisters<Real, WithPotential>;
    if (kernel == DirectKernel::Shared) return ladder::sumFromSharedTiles<Real, WithPotential, 1>;
    return ladder::sumFromSharedTiles<Real, WithPotential, directBlockSizeStep>;
}

}  // namespace

template <class Real>
PairSummer<Real>::PairSummer(const DirectConfig& config, int count) : config_(config) {
    if (config.kernel != DirectKernel::Symmetric) return;
    const std::int64_t tileSize = config.blockSize * symmetric::targetsPerThread<Real>;
    pairing_.tiles = static_cast<int>(divideRoundingUp<std::int64_t>(count, tileSize));

    const std::int64_t sumsPerRound = 2 * tileSize * pairing_.tiles;
    const auto roundsThatFit = static_cast<int>(std::max<std::int64_t>(
        1, partialSumBytes / std::int64_t{sizeof(GravityOf<Real>)} / sumsPerRound));
    const int launches = divideRoundingUp(pairing_.rounds(), roundsThatFit);
    roundsPerLaunch_ = divideRoundingUp(pairing_.rounds(), launches);
    partialSums_ = DeviceArray<GravityOf<Real>>(roundsPerLaunch_ * sumsPerRound);
}

template <class Real>
void PairSummer<Real>::sum(const PairProblem<Real>& problem, bool withPotential,
                           GravityOf<Real>* gravity) {
    if (config_.kernel == DirectKernel::Symmetric) {
        sumEachPairOnce(problem, withPotential, gravity);
    } else {
        sumOnLadder(problem, withPotential, gravity);
    }
}

template <class Real>
void PairSummer<Real>::addPull(const PairProblem<Real>& sources, const PairProblem<Real>& targets,
                               bool withPotential, GravityOf<Real>* gravity) {
    constexpr int blockSize = 256;
    launch(withPotential ? ladder::addFromSharedTiles<Real, true, directBlockSizeStep>
                         : ladder::addFromSharedTiles<Real, false, directBlockSizeStep>,
           Grid{.blocks = dim3(divideRoundingUp(targets.count, blockSize)),
                .threads = dim3(blockSize),
                .sharedBytes = blockSize * sizeof(PointMass<Real>)},
           sources, targets, gravity);
}

template <class Real>
double PairSummer<Real>::closestEncounter(const PairProblem<Real>& problem,
                                          const Motions<Real>& motions) {
    using Share = EncounterShare<Real>;
    return reducer_(std::int64_t{problem.count} * Share::sharesPerBody, Share{problem, motions},
                    Largest{});
}

template <class Real>
void PairSummer<Real>::sumOnLadder(const PairProblem<Real>& problem, bool withPotential,
                                   GravityOf<Real>* gravity) {
    launch(withPotential ? ladderKernel<Real, true>(config_.kernel)
                         : ladderKernel<Real, false>(config_.kernel),
           Grid{.blocks = dim3(divideRoundingUp<std::int64_t>(problem.count, config_.blockSize)),
                .threads = dim3(config_.blockSize),
                .sharedBytes = config_.blockSize * sizeof(PointMass<Real>)},
           problem, gravity);
}

template <class Real>
void PairSummer<Real>::sumEachPairOnce(const PairProblem<Real>& problem, bool withPotential,
                                       GravityOf<Real>* gravity) {
    using symmetric::meetTiles;
    const std::array kernels{meetTiles<Real, false, false>, meetTiles<Real, false, true>,
                             meetTiles<Real, true, false>, meetTiles<Real, true, true>};
    const auto kernel = kernels[(withPotential ? 2 : 0) + (problem.equalMasses ? 1 : 0)];
    const std::size_t slotSize = partialSums_.size() / roundsPerLaunch_ / 2;

    for (int first = 0; first < pairing_.rounds(); first += roundsPerLaunch_) {
        const int count = std::min(roundsPerLaunch_, pairing_.rounds() - first);
        const symmetric::Rounds<Real> rounds{problem, pairing_, first, partialSums_.data()};
        launch(kernel,
               Grid{.blocks = dim3(pairing_.tiles, count),
                    .threads = dim3(config_.blockSize),
                    .sharedBytes = sizeof(PointMass<Real>) * config_.blockSize *
                                   symmetric::sharedBodiesPerThread},
               rounds);
        launch(symmetric::addSlots<Real>,
               Grid{.blocks = dim3(
                        divideRoundingUp<std::int64_t>(problem.count, symmetric::addBlockSize)),
                    .threads = dim3(symmetric::addBlockSize)},
               rounds, 2 * count, slotSize, gravity);
    }
}

template class PairSummer<float>;
template class PairSummer<double>;

}  // namespace pmsim::gpu
