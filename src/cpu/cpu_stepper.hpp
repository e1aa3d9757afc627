#pragma once

#include <memory>

#include "stepper/gravity_config.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// A stepper on OpenMP, SIMD and FFTW. It uses as many threads as OpenMP is set to now.
std::unique_ptr<Stepper> makeCpuStepper(const GravityConfig& config, const Snapshot& snapshot);

}  // namespace pmsim
