// The CPU's face to the rest of the program: OpenMP, SIMD and FFTW, on as many threads as OpenMP
// gives the calling one.
#pragma once

#include "gravity/exact/exact_query.hpp"
#include "gravity/gravity_config.hpp"
#include "integrate/integrator.hpp"

namespace pmsim {

Dynamics makeCpuDynamics(const GravityConfig& config, const Snapshot& start);
void realiseLatticeOnCpu(Snapshot& snapshot);
std::vector<Vec3d> sumExactlyOnCpu(const ExactQuery& query);

}  // namespace pmsim
