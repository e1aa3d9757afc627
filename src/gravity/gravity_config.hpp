#pragma once

#include <variant>

#include "gravity/adaptive/adaptive_config.hpp"
#include "gravity/direct/direct_config.hpp"
#include "gravity/pm/pm_config.hpp"

namespace pmsim {

/// The method of a run, with its parameters.
using GravityConfig = std::variant<PmConfig, DirectConfig, AdaptiveConfig>;

/// The shortest length on which it softens gravity; 0 if there is none.
inline double resolutionOf(const GravityConfig& gravity) {
    if (const auto* mesh = std::get_if<PmConfig>(&gravity))
        return std::max(mesh->softening, mesh->finestSpacing());
    if (const auto* adaptive = std::get_if<AdaptiveConfig>(&gravity))
        return adaptive->softening.leastAboveZero();
    return std::get<DirectConfig>(gravity).softening.leastAboveZero();
}

}  // namespace pmsim
