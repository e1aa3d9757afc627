#pragma once

#include "io/particle_file.hpp"
#include "plan/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Whether an isolated mesh with these settings has finer ones within it. Throws InputError if they
/// ask for that and rule it out.
bool isNested(const Settings::Gravity& gravity);

/// Completes `config`, whose scheme is chosen.
void chooseIsolatedMesh(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input,
                        const Device& device);

/// Whether the settings leave the meshes' reach and resolution to pmsim.
bool leavesMeshOpen(const Settings::Gravity& gravity);

/// From the pinned settings of `mesh`, those of the next finer automatic mesh; none past the
/// finest.
std::optional<Settings::Gravity> finerThan(Settings::Gravity gravity, const PmConfig& mesh);

}  // namespace pmsim
