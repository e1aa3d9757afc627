#include "cpu/cpu.hpp"

#include "cpu/backend.hpp"
#include "gravity/exact/exact_sum.hpp"
#include "integrate/make_dynamics.hpp"

namespace pmsim {

Dynamics makeCpuDynamics(const GravityConfig& config, const Snapshot& start) {
    return makeDynamicsOn<CpuBackend>(config, start);
}

void realiseLatticeOnCpu(Snapshot& snapshot) {
    realiseLatticeOn<CpuBackend>(snapshot);
}

std::vector<Vec3d> sumExactlyOnCpu(const ExactQuery& query) {
    return exact::Summer<CpuBackend>(query).accelerations();
}

}  // namespace pmsim
