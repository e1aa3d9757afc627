#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Of the cosmological model. Throws an InputError for settings that contradict each other.
Settings::Universe withDefaults(Settings::Universe universe);

/// Throws an InputError for a setting of the cosmology section that this input has no use for.
void refuseUnusedCosmology(const Settings& settings, const ParticleInput& input);

/// Throws an InputError if a cosmological input has no cubic box.
void checkComovingBox(const ParticleInput& input, const std::filesystem::path& path);

/// Throws an InputError for a setting of time or output that only a comoving run has a use for.
void refuseComovingSchedule(const Settings& settings);

/// Throws an InputError if the particles of the cosmological input `name` do not make its Omega_m.
void checkComovingMass(const Snapshot& snapshot, const Units& units, const std::string& name);

}  // namespace pmsim
