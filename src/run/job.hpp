// Turns what the user asked for into what will be done. Choices depend only on the settings and
// the input, never on how much memory happens to be free.
#pragma once

#include "io/particle_file.hpp"
#include "run/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Particles, and how to compute their gravity.
struct Job {
    Settings settings;  ///< With each `auto` replaced as it is resolved.
    Device device;
    ParticleFile input;
    Units units{};
    GravityConfig gravity;
    bool meshIsAutomatic = false;  ///< An isolated one, which pmsim answers for.

    /// Whether the run can be, and is, checked against direct summation as it goes.
    [[nodiscard]] bool checksForces() const {
        return !input.snapshot.box && settings.gravity.method != Method::None;
    }
};

/// Reads the input, takes the device and chooses the method. Throws InputError.
Job prepareJob(const Settings& requested, const Ranks& ranks = {});

/// The same, for an input that is already read.
Job prepareJob(const Settings& requested, ParticleFile input);

/// Makes an automatic mesh finer, and says whether there was a finer one that fits the device.
bool refineMesh(Job& job);

/// Drops the external potentials, for a test of the forces between particles.
void keepOnlySelfGravity(Job& job);

}  // namespace pmsim
