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
        : MeshStepper<Backend>(config, start),
          sorter_(tiling().tileCount()),
          destination_(start.size()) {
        startAfresh();
    }

private:
    /// Particles in chunks without a window never count as strays, yet they may gather into a
    /// clump that deserves one.
    static constexpr int maxStepsUnsorted = 200;

    [[nodiscard]] Tiling tiling() {
        return Tiling::of(this->mesh(), this->sweeper().policy().tileCells);
    }

    void startAfresh() override {
        sort();
        deposit();
        this->solve();
    }

    void leapAndSolve(const Leap<float>& leap) override {
        // Sort once the strays since the last sort have cost as much as a sort does.
        strays_ += this->sweeper().takeStrayCount();
        const double sortCost =
            this->sweeper().policy().sortCostInStrays * static_cast<double>(destination_.size());
        if (static_cast<double>(strays_) > sortCost || ++stepsUnsorted_ > maxStepsUnsorted) sort();

        this->sweeper().step(this->sweep(leap));
        this->clock().lap(Stage::Sweep);
        this->solve();
    }

    void deposit() override { this->sweeper().step(this->sweep(Leap<float>{})); }

    void sort() {
        const auto tileStarts =
            sorter_.place(tiling(), this->particles().view(), destination_.data());
        this->particles().permute(destination_);
        this->sweeper().setChunks(planChunks(tileStarts, tiling(), this->sweeper().policy()));
        strays_ = 0;
        stepsUnsorted_ = 0;
        this->clock().lap(Stage::Sort);
    }

    Backend::TileSorter sorter_;
    Backend::template Array<std::uint32_t> destination_;
    std::uint64_t strays_ = 0;
    int stepsUnsorted_ = 0;
};

}  // namespace pmsim
