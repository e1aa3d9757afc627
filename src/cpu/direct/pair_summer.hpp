#pragma once

#include "core/host_array.hpp"
#include "cpu/direct/pair_tiles.hpp"
#include "gravity/direct/direct_config.hpp"

namespace pmsim::cpu {

/// Sums gravity over all pairs. The order of each sum depends only on the kernel and the count.
template <class Real>
class PairSummer {
public:
    PairSummer(const DirectConfig& config, int count);

    void sum(const PairProblem<Real>& problem, bool withPotential, GravityOf<Real>* gravity);

    /// Adds the pull of other bodies to the `gravity` on those that this was made for.
    void addPull(const PairProblem<Real>& sources, const PairProblem<Real>& targets,
                 bool withPotential, GravityOf<Real>* gravity);

    /// The largest squared rate of any encounter.
    double closestEncounter(const PairProblem<Real>& problem, const Motions<Real>& motions);

private:
    void loadColumns(const PairProblem<Real>& problem, int first = 0);
    [[nodiscard]] Tile tile(int index) const;
    void sumEachPairTwice(bool withPotential);
    void sumEachPairOnce(bool withPotential);

    DirectKernel kernel_;
    int count_;
    int tileSize_;
    TilePairing pairing_;
    BodyColumns<Real> columns_;
    HostArray<GravityOf<double>> asTarget_;
    HostArray<GravityOf<double>> asSource_;
};

extern template class PairSummer<float>;
extern template class PairSummer<double>;

}  // namespace pmsim::cpu
