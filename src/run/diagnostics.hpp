#pragma once

#include <optional>
#include <string>

#include "run/expansion.hpp"
#include "run/force_check.hpp"
#include "run/job.hpp"
#include "run/mesh_keeper.hpp"

namespace pmsim {

/// The columns of diagnostics.csv that follow the step and the time.
class Diagnostics {
public:
    /// `keeper` is null unless the run has an isolated mesh, and `expansion` unless it is
    /// cosmological.
    Diagnostics(const Job& job, MeshKeeper* keeper, const Expansion* expansion, double startEnergy);

    [[nodiscard]] std::string heading() const;

    /// How far the energy is from where it should be: as a fraction of that at the start, or in an
    /// expanding universe of the kinetic energy. `sums` are what the stepper has just measured.
    [[nodiscard]] double energyError(const Conserved& sums, double time) const;

    [[nodiscard]] bool checksForces() const { return checksForces_; }
    [[nodiscard]] ForceError forceErrorOf(const Snapshot& snapshot) const {
        return ForceError::of(snapshot, gravitationalConstant_);
    }

    /// It also prints the `forceError`, if one has been sampled at this step.
    std::string row(Conserved sums, const std::optional<ForceError>& forceError, Stepper& stepper,
                    const Timeline& timeline, Console& console);

private:
    void print(const ForceError& error, const Timeline& timeline, Console& console) const;

    MeshKeeper* keeper_;
    const Expansion* expansion_;
    double startEnergy_;
    double box_;
    double gravitationalConstant_;
    bool checksForces_;
    std::optional<TypeSelection> disc_;  ///< None if the structure is not wanted.
};

}  // namespace pmsim
