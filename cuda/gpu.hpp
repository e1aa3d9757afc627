// The GPU's face to the rest of the program. It needs no CUDA header.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "gravity/exact/exact_query.hpp"
#include "gravity/gravity_config.hpp"
#include "integrate/integrator.hpp"

namespace pmsim {

struct GpuInfo {
    std::string name;
    std::uint64_t memoryBytes;
    int multiprocessors;
    int computeCapability;  ///< 90 for 9.0.
    std::array<char, 16> uuid;
};

struct GpuInventory {
    std::vector<GpuInfo> gpus;
    std::string whyNone;       ///< Set when there is no GPU.
    bool driverFails = false;  ///< Whether that is the fault of a driver, which may hide a GPU.
};

/// A listed GPU that cannot run our kernels. The message gives the cause and the remedy.
class UnusableGpu : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

GpuInventory listGpus();

/// Makes GPU `index` the calling thread's.
void useGpu(int index);

/// The same, but it returns its free memory in bytes, or throws UnusableGpu.
std::uint64_t selectGpu(int index);

/// On the calling thread's GPU and stream, so only that thread may use the result.
Dynamics makeGpuDynamics(const GravityConfig& config, const Snapshot& start);
void realiseLatticeOnGpu(Snapshot& snapshot);
std::vector<Vec3d> sumExactlyOnGpu(const ExactQuery& query);

}  // namespace pmsim
