#include "cpu/cpu_stepper.hpp"

#include "cpu/backend.hpp"
#include "stepper/make_pm_stepper.hpp"

namespace pmsim {

std::unique_ptr<Stepper> makeCpuStepper(const PmConfig& config, const Particles<float>& particles) {
    return makePmStepper<CpuBackend>(config, particles);
}

}  // namespace pmsim
