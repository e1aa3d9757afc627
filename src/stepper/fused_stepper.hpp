#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "stepper/mesh_stepper.hpp"

namespace pmsim {

/// The tuned default: one sweep over particles sorted by tile, then the Poisson solve. No force
/// mesh is stored, and each particle is read and written once a step.
///
/// Particles migrate between ranks only when they are sorted. Till then they use ghost planes, with
/// the same arithmetic, so no result depends on which rank has them.
template <class Backend>
class FusedStepper final : public MeshStepper<Backend> {
public:
    FusedStepper(const PmConfig& config, const Snapshot& start)
        : MeshStepper<Backend>(config, start) {
        startAfresh();
    }

private:
    /// Particles in chunks without a window never count as strays, yet they may gather into a
    /// clump that deserves one.
    static constexpr int maxStepsUnsorted = 200;
    static constexpr double mostStraysInOneStep = 0.15;

    [[nodiscard]] Tiling tiling() {
        return Tiling::of(this->mesh().geometry(), this->sweeper().policy().tileCells);
    }

    void startAfresh() override {
        sort();
        deposit();
        this->solve();
    }

    void leapAndSolve(const Leap<float>& leap) override {
        const std::uint64_t strays = this->ranks().sum(this->sweeper().takeStrayCount());
        const bool manyStray = static_cast<double>(strays) > mostStraysInOneStep * count();
        if ((stepsUnsorted_ <= 1 && manyStray) || outruns(0)) {
            moveSortAndDeposit(leap);
        } else {
            // Sort once the strays since the last sort have cost as much as a sort does.
            strays_ += stepsUnsorted_ > 0 ? strays : 0;
            const double sortCost = this->sweeper().policy().sortCostInStrays * count();
            if (static_cast<double>(strays_) > sortCost || stepsUnsorted_ >= maxStepsUnsorted ||
                outruns(overhang_))
                sort();
            moveAndDeposit(leap);
        }
        this->solve();
    }

    void moveAndDeposit(const Leap<float>& leap) {
        ++stepsUnsorted_;
        this->sweeper().step(this->sweep(leap));
        measureOverhang();
        this->clock().lap(Stage::Sweep);
        if (!isBeyondGhosts(overhang_)) return;
        this->mesh().clearMass();
        sortAndDeposit();
    }

    /// For when one step takes particles out of their windows or slabs, so that no sort before it
    /// can help.
    void moveSortAndDeposit(const Leap<float>& leap) {
        if (stepsUnsorted_ > 0) sort();
        Sweep sweep = this->sweep(leap);
        sweep.depositing = false;
        this->sweeper().step(sweep);
        measureOverhang();
        this->clock().lap(Stage::Sweep);
        sortAndDeposit();
    }

    void sortAndDeposit() {
        sort();
        deposit();
        this->clock().lap(Stage::Deposit);
    }

    void deposit() override { this->sweeper().step(this->depositingSweep()); }

    void sort() {
        if (!this->ranks().alone()) this->particles().migrate(this->mesh().geometry());
        this->mesh().setOverhang(overhang_ = 0);
        const auto tileStarts =
            this->particles().sortBy(tiling()).first(volume(tiling().tiles) + 1);
        this->particles().keepFirst(tileStarts.back());
        this->sweeper().setChunks(planChunks(tileStarts, tiling(), this->sweeper().policy()));
        strays_ = 0;
        stepsUnsorted_ = 0;
        this->clock().lap(Stage::Sort);
    }

    void measureOverhang() {
        if (this->ranks().alone()) return;
        const ParticleView particles = this->particles().view();
        const double own = this->reducer()(
            divideRoundingUp<std::int64_t>(particles.count, readout::Overhang::groupSize),
            readout::Overhang{particles, this->mesh().geometry()}, Largest{});
        const int before = std::exchange(overhang_, static_cast<int>(this->ranks().largest(own)));
        overhangPerStep_ = std::max(overhang_ - before, 1);
        this->mesh().setOverhang(overhang_);
    }

    bool isBeyondGhosts(int overhang) {
        return !this->ranks().alone() && overhang > this->mesh().slabs().leeway();
    }

    /// Whether, from this overhang, the next step is likely to take a particle too far.
    bool outruns(int overhang) { return isBeyondGhosts(overhang + overhangPerStep_); }

    [[nodiscard]] double count() const { return static_cast<double>(this->totalCount()); }

    int overhang_ = 0;  ///< The most planes by which a particle is outside its rank's slab.
    int overhangPerStep_ = 1;
    std::uint64_t strays_ = 0;
    int stepsUnsorted_ = 0;
};

}  // namespace pmsim
