// Softened gravity from its definition, which shares no formula with pmsim.
#pragma once

#include <vector>

#include "particles/snapshot.hpp"
#include "physics/gravity.hpp"

namespace pmsim::test {

/// On one particle, from all the others, in open space and with G = 1.
GravityOf<double> referenceGravity(const Snapshot& snapshot, std::size_t target,
                                   const Softening& softening);

/// pmsim's own exact sum, on the CPU.
std::vector<Vec3d> exactAccelerations(const Snapshot& snapshot,
                                      const std::vector<std::size_t>& targets,
                                      double gravitationalConstant,
                                      const Softening& softening = {});

}  // namespace pmsim::test
