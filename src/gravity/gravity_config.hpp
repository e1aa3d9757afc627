#pragma once

#include <variant>

#include "gravity/direct/direct_config.hpp"
#include "gravity/pm/pm_config.hpp"

namespace pmsim {

/// The method of a run, with its parameters.
using GravityConfig = std::variant<PmConfig, DirectConfig>;

}  // namespace pmsim
