// Densities and spectra of a run on adaptive meshes. They come from a plain mesh that is made for
// the purpose, so that its memory is not held in between.
#pragma once

#include "plan/device.hpp"

namespace pmsim {

PowerSpectrum powerSpectrumOn(const Device& device, const AdaptiveConfig& config,
                              const Snapshot& snapshot);

/// In open space, the mesh is centred on the particles unless it holds still.
DensityMesh densityOn(const Device& device, const AdaptiveConfig& config, const Snapshot& snapshot);

}  // namespace pmsim
