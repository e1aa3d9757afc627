#pragma once

#include <optional>
#include <string>

#include "run/job.hpp"
#include "run/mesh_keeper.hpp"

namespace pmsim {

/// The columns of diagnostics.csv that follow the step and the time.
class Diagnostics {
public:
    /// `keeper` is null unless the run has an isolated mesh.
    Diagnostics(const Job& job, MeshKeeper* keeper);

    [[nodiscard]] std::string heading() const;

    /// `sums` are what the stepper has just measured.
    std::string row(const Conserved& sums, Stepper& stepper, const Timeline& timeline,
                    Console& console);

private:
    MeshKeeper* keeper_;
    double box_;
    std::optional<TypeSelection> disc_;  ///< None if the structure is not wanted.
};

}  // namespace pmsim
