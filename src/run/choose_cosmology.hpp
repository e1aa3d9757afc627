#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Of the cosmological model. Throws an InputError for settings that contradict each other.
Settings::Universe withDefaults(Settings::Universe universe);

/// Throws an InputError for a setting of the cosmology section that this input has no use for.
void refuseUnusedCosmology(const Settings& settings, const ParticleFile& input);

/// Throws an InputError if a cosmological input has no cubic box.
void checkComovingBox(const ParticleFile& input, const std::filesystem::path& path);

/// Gives the cosmological model's settings their defaults, checks a cosmological file's
/// mass, and for any other input refuses the settings of comoving runs.
void settleCosmology(Settings& settings, const ParticleFile& input, const Units& units);

}  // namespace pmsim
