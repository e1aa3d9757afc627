#pragma once

#include "run/run_output.hpp"

namespace pmsim {

/// Writes diagnostics.csv, and tells the user of force errors and of mass that the mesh has lost.
class Diagnostics : public Observer {
public:
    Diagnostics(RunOutput& output, const Simulation& simulation);

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.diagnosticsDue() || timeline.snapshotDue();
    }
    [[nodiscard]] StepNeeds needs() const override { return {.potential = true}; }
    void observe(const Simulation& simulation) override;

private:
    std::string meshColumns(const Simulation& simulation, const MeshFollower& follower);
    std::string forceErrorColumns(const Simulation& simulation);

    RunOutput& output_;
    RunTable table_;
    std::optional<TypeSelection> disc_;  ///< None if the structure is not wanted.
    double nextNotedFraction_ = 0.05;
};

}  // namespace pmsim
