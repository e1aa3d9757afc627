#pragma once

#include <cstddef>
#include <vector>

#include "particles/snapshot.hpp"

namespace pmsim {

/// The accelerations of the particles `targets`, summed over all others in double precision. If
/// the snapshot has a box, with its particles inside, the periodic images are included by Ewald's
/// method, to about 1e-6.
std::vector<Vec3d> exactAccelerations(const Snapshot& snapshot,
                                      const std::vector<std::size_t>& targets,
                                      double gravitationalConstant, double softening);

}  // namespace pmsim
