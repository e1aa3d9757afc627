#pragma once

#include "io/hdf5.hpp"
#include "io/particle_file.hpp"

namespace pmsim::gadget {

bool isFromSwift(const hdf5::Group& root);

/// Sets the time, box, units and stated cosmology of particles already read from `root`, as the
/// code that wrote the file meant them. Each code keeps them in its own place.
void interpretHdf5(const hdf5::Group& root, ParticleInput& file);

}  // namespace pmsim::gadget
