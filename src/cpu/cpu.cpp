#include "cpu/cpu.hpp"

#include "cpu/backend.hpp"
#include "integrate/make_dynamics.hpp"

namespace pmsim {

Dynamics makeCpuDynamics(const GravityConfig& config, const Snapshot& start) {
    return makeDynamicsOn<CpuBackend>(config, start);
}

void realiseLatticeOnCpu(Snapshot& snapshot) {
    realiseLatticeOn<CpuBackend>(snapshot);
}

}  // namespace pmsim
