#pragma once

#include <cstdint>

#include "stepper/mesh_stepper.hpp"

namespace pmsim {

/// The tuned default: one sweep over particles sorted by tile, then the Poisson solve. No force
/// mesh is stored, and each particle is read and written once a step.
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
        const std::uint64_t strays = this->sweeper().takeStrayCount();
        const auto count = static_cast<double>(this->particles().view().count);

        // If one step takes many particles out of their windows, no sort before it can help. They
        // are moved, sorted, and only then deposited.
        if (stepsUnsorted_ <= 1 && static_cast<double>(strays) > mostStraysInOneStep * count) {
            if (stepsUnsorted_ > 0) sort();
            Sweep sweep = this->sweep(leap);
            sweep.depositing = false;
            this->sweeper().step(sweep);
            this->clock().lap(Stage::Sweep);
            sort();
            deposit();
            this->clock().lap(Stage::Deposit);
        } else {
            // Sort once the strays since the last sort have cost as much as a sort does.
            strays_ += stepsUnsorted_ > 0 ? strays : 0;
            const double sortCost = this->sweeper().policy().sortCostInStrays * count;
            if (static_cast<double>(strays_) > sortCost || stepsUnsorted_ >= maxStepsUnsorted)
                sort();
            ++stepsUnsorted_;
            this->sweeper().step(this->sweep(leap));
            this->clock().lap(Stage::Sweep);
        }
        this->solve();
    }

    void deposit() override { this->sweeper().step(this->depositingSweep()); }

    void sort() {
        const auto tileStarts = this->particles().sortBy(tiling());
        this->sweeper().setChunks(planChunks(tileStarts, tiling(), this->sweeper().policy()));
        strays_ = 0;
        stepsUnsorted_ = 0;
        this->clock().lap(Stage::Sort);
    }

    std::uint64_t strays_ = 0;
    int stepsUnsorted_ = 0;
};

}  // namespace pmsim
