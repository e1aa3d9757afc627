#pragma once

#include <cstdint>

#include "core/names.hpp"
#include "cosmology/background.hpp"
#include "physics/leapfrog.hpp"

namespace pmsim {

enum class ComovingScheme : std::uint8_t {
    Leapfrog,  ///< Integrals over the expansion alone.
    FastPm,    ///< Exact for linear growth (Feng et al. 2016).
    BullFrog,  ///< Exact for second-order growth too (Rampf, List and Hahn 2025).
};

inline constexpr NameTable<ComovingScheme, 3> comovingSchemeNames{
    {{"bullfrog", ComovingScheme::BullFrog},
     {"fastpm", ComovingScheme::FastPm},
     {"leapfrog", ComovingScheme::Leapfrog}}};

/// The kick-drift-kick step between two scale factors, for comoving positions, the velocity
/// sqrt(a) dx/dt, and the acceleration that the same masses would give at a = 1.
StepFactors comovingStep(const Background& background, ComovingScheme integrator, double from,
                         double to);

}  // namespace pmsim
