#include "cpu/cpu_stepper.hpp"

#include "cpu/backend.hpp"
#include "stepper/make_stepper.hpp"

namespace pmsim {

std::unique_ptr<Stepper> makeCpuStepper(const GravityConfig& config, const Snapshot& snapshot) {
    return makeStepperOn<CpuBackend>(config, snapshot);
}

}  // namespace pmsim
