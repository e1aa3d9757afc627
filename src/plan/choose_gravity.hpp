#pragma once

#include "io/particle_file.hpp"
#include "plan/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// As is asked for, or else as the input is.
bool isPeriodic(const Settings::Gravity& gravity, const ParticleInput& input);

/// The method that is asked for, or else the one that the other settings and the input call for.
Method chooseMethod(const Settings::Gravity& gravity, const ParticleInput& input);

/// Decides what the settings leave open, and gives the input the box, softening and precision to
/// match. Throws an InputError for settings that the method would have to ignore.
GravityConfig chooseGravity(const Settings::Gravity& gravity, ParticleInput& input,
                            const Device& device);

/// With a kernel that suits the device. Every kernel sums the same pairs.
DirectConfig directConfigOf(const Settings::Gravity& gravity, bool selfGravity, double softening,
                            const Snapshot& snapshot, const Device& device);

/// The automatic softening, for direct summation and for nested meshes.
double softeningForSpacing(const Snapshot& snapshot);

}  // namespace pmsim
