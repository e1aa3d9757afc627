#pragma once

#include <memory>

#include "stepper/pm_config.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// A stepper on OpenMP, SIMD and FFTW. It uses as many threads as OpenMP is set to now.
std::unique_ptr<Stepper> makeCpuStepper(const PmConfig& config, const Particles<float>& particles);

}  // namespace pmsim
