#pragma once

#include "io/particle_file.hpp"
#include "run/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// As is asked for, or else as the input is.
bool isPeriodic(const Settings::Gravity& gravity, const ParticleFile& input);

/// The method that is asked for, or else the one that the other settings and the input call for.
Method chooseMethod(const Settings::Gravity& gravity, const ParticleFile& input);

/// Resolves the gravity settings, and gives the input the box, softening and precision that they
/// call for. Throws an InputError for settings that the method would have to ignore.
GravityConfig chooseGravity(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                            const Device& device);

/// The automatic softening, for direct summation and for nested meshes.
double softeningForSpacing(const Snapshot& snapshot);

}  // namespace pmsim
