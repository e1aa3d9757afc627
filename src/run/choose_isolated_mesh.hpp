#pragma once

#include "io/particle_file.hpp"
#include "run/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Whether an isolated mesh with these settings has finer ones within it. Throws InputError if they
/// ask for that and rule it out.
bool isNested(const Settings::Gravity& gravity);

/// Completes `config`, whose scheme is chosen, and resolves the settings that go into it.
void chooseIsolatedMesh(PmConfig& config, Settings::Gravity& gravity, ParticleFile& input,
                        const Units& units, const Device& device);

/// Whether the settings leave the meshes' reach and resolution to pmsim.
bool leavesMeshOpen(const Settings::Gravity& gravity);

/// The resolved settings of the next finer automatic mesh; none past the finest.
std::optional<Settings::Gravity> finerThan(Settings::Gravity gravity, const PmConfig& mesh);

}  // namespace pmsim
