#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The FFT-friendly cube nearest `perSide` N^(1/3) cells a side, but at least 32.
Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot);

/// Resolves the settings of particle-mesh gravity, with either boundary. An isolated mesh's box
/// and centre stay `auto` in the settings, since that is what lets the mesh follow the particles.
PmConfig chooseMesh(Settings::Gravity& gravity, ParticleFile& input, const Units& units);

}  // namespace pmsim
