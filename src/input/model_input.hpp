#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Whether a path that was given for particles is that of a model file.
bool isModelFile(const std::filesystem::path& path);

/// Makes the particles of `settings.source()`, a model file or a built-in model's name.
ParticleInput makeModel(const Settings& settings, const Ranks& ranks);

/// The model that the settings' cosmology section describes. Its particles are yet to be made.
ParticleInput makeCosmologicalModel(const Settings& settings, const Ranks& ranks);

}  // namespace pmsim
