#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The model that the settings' cosmology section describes. Its particles are yet to be made.
ParticleInput makeCosmologicalModel(const Settings& settings, const Ranks& ranks);

}  // namespace pmsim
