#pragma once

#include "cuda/reducer.cuh"
#include "cuda/runtime.cuh"
#include "gravity/direct/direct_config.hpp"

namespace pmsim::gpu {

/// Sums gravity over all pairs, with no atomics: the order of each sum depends only on the kernel,
/// the block size and the count. cpu::PairSummer documents the members.
template <class Real>
class PairSummer {
public:
    PairSummer(const DirectConfig& config, int count);

    void sum(const PairProblem<Real>& problem, bool withPotential, GravityOf<Real>* gravity);
    void addPull(const PairProblem<Real>& sources, const PairProblem<Real>& targets,
                 bool withPotential, GravityOf<Real>* gravity);
    double closestEncounter(const PairProblem<Real>& problem, const Motions<Real>& motions);

private:
    void sumOnLadder(const PairProblem<Real>& problem, bool withPotential,
                     GravityOf<Real>* gravity);
    void sumEachPairOnce(const PairProblem<Real>& problem, bool withPotential,
                         GravityOf<Real>* gravity);

    DirectConfig config_;
    TilePairing pairing_{};
    int roundsPerLaunch_ = 0;
    DeviceArray<GravityOf<Real>> partialSums_;
    Reducer reducer_;
};

extern template class PairSummer<float>;
extern template class PairSummer<double>;

}  // namespace pmsim::gpu
