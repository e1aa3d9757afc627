#pragma once

#include <string_view>

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The model that the settings' cosmology section describes. Its particles are yet to be made.
ParticleFile makeCosmologicalModel(const Settings& settings, const Ranks& ranks);

/// Gives the cosmological model's settings their defaults. For any other input it refuses those
/// that would be ignored, gives a file the dark energy that its format lacks, and checks its mass.
void settleCosmology(Settings& settings, ParticleFile& input, const Units& units);

}  // namespace pmsim
