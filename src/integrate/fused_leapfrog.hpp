#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "integrate/mesh_leapfrog.hpp"

namespace pmsim {

/// The tuned default: one sweep over particles sorted by tile, then the Poisson solve. No force
/// mesh is stored, and each particle is read and written once a step.
///
/// Particles migrate between ranks only when they are sorted. Till then they use ghost planes, with
/// the same arithmetic, so no result depends on which rank has them.
template <class Backend>
class FusedLeapfrog final : public MeshLeapfrog<Backend> {
public:
    FusedLeapfrog(std::unique_ptr<DeviceSystem<Backend, float>> system, const PmConfig& config,
                  const Snapshot& start)
        : MeshLeapfrog<Backend>(std::move(system), config, start) {
        solveAfresh();
    }

private:
    using MeshLeapfrog<Backend>::force;

    /// Particles in chunks without a window never count as strays, yet they may gather into a
    /// clump that deserves one.
    static constexpr int maxStepsUnsorted = 200;
    static constexpr double mostStraysInOneStep = 0.15;

    void solveAfresh() override {
        sortAndDeposit();
        force().solve();
    }

    void leapAndSolve(const Leap<float>& leap) override {
        const auto count = static_cast<double>(this->set().masses().count);
        const std::uint64_t strays = ranks().sum(force().sweeper().takeStrayCount());
        const bool manyStray = static_cast<double>(strays) > mostStraysInOneStep * count;
        if ((stepsUnsorted_ <= 1 && manyStray) || outruns(0)) {
            // One step takes them out of their windows or slabs, so no sort before it can help.
            if (stepsUnsorted_ > 0) sort();
            move(leap, false);
            sortAndDeposit();
        } else {
            // Sort once the strays since the last sort have cost as much as a sort does.
            strays_ += stepsUnsorted_ > 0 ? strays : 0;
            const double sortCost = force().sweeper().policy().sortCostInStrays * count;
            if (static_cast<double>(strays_) > sortCost || stepsUnsorted_ >= maxStepsUnsorted ||
                outruns(overhang_))
                sort();
            move(leap, true);
            if (isBeyondGhosts(overhang_)) {
                force().mesh().clearMass();
                sortAndDeposit();
            }
        }
        force().solve();
    }

    void move(const Leap<float>& leap, bool depositing) {
        ++stepsUnsorted_;
        Sweep sweep = this->sweepOf(leap);
        sweep.depositing = depositing;
        force().sweeper().step(sweep);
        if (!ranks().alone()) measureOverhang(sweep);
        force().lap(Stage::Sweep);
    }

    void sortAndDeposit() {
        sort();
        force().deposit();
        force().lap(Stage::Deposit);
    }

    void sort() {
        force().sort();
        overhang_ = 0;
        strays_ = 0;
        stepsUnsorted_ = 0;
    }

    void measureOverhang(const Sweep& sweep) {
        const double own = this->set().reducer()(
            divideRoundingUp<std::int64_t>(sweep.particles.count, pm::Overhang::groupSize),
            pm::Overhang{sweep.particles, sweep.mesh}, Largest{});
        const int before = std::exchange(overhang_, static_cast<int>(ranks().largest(own)));
        overhangPerStep_ = std::max(overhang_ - before, 1);
        force().mesh().setOverhang(overhang_);
    }

    bool isBeyondGhosts(int overhang) {
        return !ranks().alone() && overhang > force().mesh().slabs().mostOverhang();
    }

    /// Whether, from this overhang, the next step is likely to take a particle too far.
    bool outruns(int overhang) { return isBeyondGhosts(overhang + overhangPerStep_); }

    const Ranks& ranks() { return this->set().ranks(); }

    int overhang_ = 0;  ///< The most planes by which a particle is outside its rank's slab.
    int overhangPerStep_ = 1;
    std::uint64_t strays_ = 0;
    int stepsUnsorted_ = 0;
};

}  // namespace pmsim
