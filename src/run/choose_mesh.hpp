#pragma once

#include "io/particle_file.hpp"
#include "run/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Along each axis: exactly for a lattice, and else as near as suits the FFT.
Int3 twoCellsAParticle(const Snapshot& snapshot);

/// Resolves the settings of particle-mesh gravity, with either boundary. An isolated mesh's box
/// and centre stay `auto` in the settings, since that is what lets the mesh follow the particles.
PmConfig chooseMesh(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                    const Device& device);

/// The FFT-friendly cube nearest `perSide` cells a particle along each axis.
Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot);

}  // namespace pmsim
