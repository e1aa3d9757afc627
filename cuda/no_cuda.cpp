// Stands in for the CUDA code in a build without the toolkit: there are no GPUs to choose from.
#include <stdexcept>

#include "cuda/gpu.hpp"

namespace pmsim {

constexpr const char* reason = "this pmsim was built without CUDA";

GpuInventory listGpus() {
    return {.gpus = {}, .whyNone = reason};
}

std::uint64_t selectGpu(int /*index*/) {
    throw std::logic_error(reason);
}

void useGpu(int /*index*/) {
    throw std::logic_error(reason);
}

Dynamics makeGpuDynamics(const GravityConfig& /*config*/, const Snapshot& /*start*/) {
    throw std::logic_error(reason);
}

void realiseLatticeOnGpu(Snapshot& /*snapshot*/) {
    throw std::logic_error(reason);
}

std::vector<Vec3d> sumExactlyOnGpu(const ExactQuery& /*query*/) {
    throw std::logic_error(reason);
}

}  // namespace pmsim
