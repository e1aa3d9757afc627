#pragma once

#include <cstdint>

#include "core/names.hpp"
#include "cosmology/background.hpp"
#include "physics/leapfrog.hpp"

namespace pmsim {

enum class Integrator : std::uint8_t {
    Leapfrog,  ///< Integrals over the expansion alone.
    FastPm,    ///< Exact for linear growth (Feng et al. 2016).
    BullFrog,  ///< Exact for second-order growth too (Rampf, List and Hahn 2025).
};

inline constexpr NameTable<Integrator, 3> integratorNames{{{"bullfrog", Integrator::BullFrog},
                                                           {"fastpm", Integrator::FastPm},
                                                           {"leapfrog", Integrator::Leapfrog}}};

/// The kick-drift-kick step between two scale factors, for comoving positions, the velocity
/// sqrt(a) dx/dt, and the acceleration that the same masses would give at a = 1.
StepFactors comovingStep(const Background& background, Integrator integrator, double from,
                         double to);

}  // namespace pmsim
