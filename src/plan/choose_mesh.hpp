#pragma once

#include "io/particle_file.hpp"
#include "plan/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Along each axis: exactly for a lattice, and else as near as suits the FFT.
Int3 twoCellsAParticle(const Snapshot& snapshot);

/// Gives the mesh a kernel that suits the ranks. Every kernel finds the same forces.
void chooseKernel(PmConfig& config, const Settings::Gravity& gravity, bool nested,
                  const Ranks& ranks);

/// Particle-mesh gravity, with either boundary.
PmConfig chooseMesh(const Settings::Gravity& gravity, ParticleInput& input, const Device& device);

/// The FFT-friendly cube nearest `perSide` cells a particle along each axis.
Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot);

}  // namespace pmsim
