#pragma once

#include <variant>

#include "stepper/direct_config.hpp"
#include "stepper/pm_config.hpp"

namespace pmsim {

/// The method of a run, with its parameters.
using GravityConfig = std::variant<PmConfig, DirectConfig>;

}  // namespace pmsim
