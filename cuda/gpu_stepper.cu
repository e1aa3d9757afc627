#include "cuda/gpu_stepper.hpp"

#include "cuda/backend.cuh"
#include "stepper/make_stepper.hpp"

namespace pmsim {

GpuInventory listGpus() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        return {.gpus = {},
                .whyNone = "there is no NVIDIA driver, or it is older than this build's CUDA"};
    }
    if (status != cudaSuccess) return {.gpus = {}, .whyNone = cudaGetErrorString(status)};

    GpuInventory inventory;
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp properties{};
        PMSIM_CHECK(cudaGetDeviceProperties(&properties, index));
        inventory.gpus.push_back({.name = properties.name,
                                  .memoryBytes = properties.totalGlobalMem,
                                  .multiprocessors = properties.multiProcessorCount,
                                  .computeCapability = 10 * properties.major + properties.minor,
                                  .uuid = std::to_array(properties.uuid.bytes)});
    }
    return inventory;
}

std::uint64_t selectGpu(int index) {
    std::size_t free = 0;
    std::size_t total = 0;
    PMSIM_CHECK(cudaSetDevice(index));
    PMSIM_CHECK(cudaMemGetInfo(&free, &total));
    return free;
}

std::unique_ptr<Stepper> makeGpuStepper(const GravityConfig& config, const Snapshot& snapshot) {
    return makeStepperOn<GpuBackend>(config, snapshot);
}

}  // namespace pmsim
