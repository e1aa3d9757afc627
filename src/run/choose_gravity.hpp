#pragma once

#include "io/particle_file.hpp"
#include "run/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The method that is asked for, or else the one that the kernel or the boundary implies.
Method chooseMethod(const Settings::Gravity& gravity, const ParticleFile& input);

/// Resolves the gravity settings, and gives the input the box, softening and precision that they
/// call for. Throws an InputError for settings that the method would have to ignore.
GravityConfig chooseGravity(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                            const Device& device);

/// The size nearest `wanted` that is even and has no prime factor above 5.
int fftFriendlySize(double wanted);

}  // namespace pmsim
