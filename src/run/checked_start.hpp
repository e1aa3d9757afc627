#pragma once

#include <memory>
#include <optional>

#include "run/console.hpp"
#include "run/force_check.hpp"
#include "run/job.hpp"

namespace pmsim {

struct CheckedStart {
    std::unique_ptr<Stepper> stepper;
    std::optional<ForceError> error;  ///< If the job checks its forces.
};

/// Makes the job's stepper and samples its force error. An automatic mesh is refined until that is
/// acceptable, or for as long as refining is possible and helps.
CheckedStart startChecked(Job& job, Console& console);

}  // namespace pmsim
