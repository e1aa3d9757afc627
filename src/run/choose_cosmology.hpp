#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Of the cosmological model. Throws an InputError for settings that contradict each other.
Settings::Universe withDefaults(Settings::Universe universe);

/// Gives the cosmological model's settings their defaults. For any other input it refuses those
/// that would be ignored, gives a file the dark energy that its format lacks, and checks its mass.
void settleCosmology(Settings& settings, ParticleFile& input, const Units& units);

}  // namespace pmsim
