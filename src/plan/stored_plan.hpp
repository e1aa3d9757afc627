// A plan is stored as settings that leave nothing to decide, so that a run can repeat or resume.
#pragma once

#include "io/run_record.hpp"
#include "plan/plan.hpp"

namespace pmsim {

/// The request, with each decision in place of its `auto`. An isolated mesh's box and centre stay
/// open, since that is what lets it follow the particles.
Settings pinnedSettings(const Plan& plan);

/// The plan of a run at the `checkpoint`, from `pinned` settings. It consults no default that
/// could change the particles: what the settings lack is as it was before there was such a setting.
Plan restorePlan(const Settings& pinned, const RunRecord& record, ParticleInput& checkpoint,
                 const Device& device);

}  // namespace pmsim
