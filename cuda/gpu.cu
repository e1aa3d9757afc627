#include "cuda/gpu.hpp"

#include "cuda/backend.cuh"
#include "gravity/exact/exact_sum.hpp"
#include "integrate/make_dynamics.hpp"

namespace pmsim {
namespace {

/// It loads on just those GPUs that the other kernels do.
__global__ void probe() {}

/// From the form 12040 for 12.4.
std::string cudaName(int version) {
    return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// The newest CUDA that the driver supports, or 0 if there is no driver.
int driverVersion() {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

/// The cause of a failure to start, and the remedy if we know one.
std::string explain(cudaError_t status) {
    switch (status) {
        case cudaErrorInsufficientDriver:
        case cudaErrorUnsupportedPtxVersion:
            if (driverVersion() == 0) return "there is no NVIDIA driver";
            return "the driver supports " + cudaName(driverVersion()) + ", but this pmsim has " +
                   cudaName(CUDART_VERSION) + "; update the driver, or build with its version";
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorInvalidDeviceFunction: {
            const int capability = 10 * gpu::deviceAttribute(cudaDevAttrComputeCapabilityMajor) +
                                   gpu::deviceAttribute(cudaDevAttrComputeCapabilityMinor);
            if (capability < 70) return "it is too old; pmsim needs compute capability 7.0";
            return "this pmsim has no code for it; build with -DCMAKE_CUDA_ARCHITECTURES=" +
                   std::to_string(capability) + ", and a toolkit that supports that";
        }
        default:
            return cudaGetErrorString(status);
    }
}

}  // namespace

GpuInventory listGpus() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) {
        return {.gpus = {},
                .whyNone = explain(status),
                .driverFails = status != cudaErrorNoDevice && driverVersion() > 0};
    }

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
    cudaFuncAttributes attributes{};
    cudaError_t status = cudaSetDevice(index);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);
    if (status != cudaSuccess) {
        static_cast<void>(cudaGetLastError());  // Or CUB would report it later, on another GPU.
        throw UnusableGpu(explain(status));
    }
    std::size_t free = 0;
    std::size_t total = 0;
    PMSIM_CHECK(cudaMemGetInfo(&free, &total));
    return free;
}

void useGpu(int index) {
    PMSIM_CHECK(cudaSetDevice(index));
}

Dynamics makeGpuDynamics(const GravityConfig& config, const Snapshot& start) {
    return makeDynamicsOn<GpuBackend>(config, start);
}

void realiseLatticeOnGpu(Snapshot& snapshot) {
    realiseLatticeOn<GpuBackend>(snapshot);
}

std::vector<Vec3d> sumExactlyOnGpu(const ExactQuery& query) {
    return exact::Summer<GpuBackend>(query).accelerations();
}

}  // namespace pmsim
