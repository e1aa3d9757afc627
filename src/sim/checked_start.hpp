#pragma once

#include "observe/force_check.hpp"
#include "plan/plan.hpp"
#include "sim/observer.hpp"

namespace pmsim {

struct CheckedStart {
    Plan plan;
    Dynamics dynamics{};
    std::optional<ForceError> error{};  ///< If the plan checks its forces.
};

/// Puts the particles on their device and samples their force error. An automatic mesh is refined
/// until that is acceptable, or for as long as refining is possible and helps.
CheckedStart startChecked(const Plan& plan, ParticleInput& input, const NoteSink& onNote);

}  // namespace pmsim
