// The GPU's face to the rest of the program. It needs no CUDA header.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "stepper/gravity_config.hpp"
#include "stepper/stepper.hpp"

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
    std::string whyNone;  ///< Set when there is no GPU.
};

GpuInventory listGpus();

/// Makes GPU `index` the one that this thread's steppers use. Returns its free memory in bytes.
std::uint64_t selectGpu(int index);

/// A stepper on CUDA and cuFFT, on the selected GPU. Only the thread that made it may use it.
std::unique_ptr<Stepper> makeGpuStepper(const GravityConfig& config, const Snapshot& snapshot);

}  // namespace pmsim
