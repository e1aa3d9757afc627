// Stands in for the CUDA code in a build without the toolkit: there are no GPUs to choose from.
#include <stdexcept>

#include "cuda/gpu_stepper.hpp"

namespace pmsim {
namespace {

constexpr const char* reason = "this pmsim was built without CUDA";

}  // namespace

GpuInventory listGpus() {
    return {.gpus = {}, .whyNone = reason};
}

std::uint64_t selectGpu(int /*index*/) {
    throw std::logic_error(reason);
}

std::unique_ptr<Stepper> makeGpuStepper(const GravityConfig& /*config*/,
                                        const Snapshot& /*snapshot*/) {
    throw std::logic_error(reason);
}

}  // namespace pmsim
