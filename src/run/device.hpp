#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "settings/settings.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// The CPU or GPU that a run has taken.
struct Device {
    DeviceRequest request;  ///< What asks for this device again.
    std::string name;
    std::uint64_t totalBytes = 0;
    std::uint64_t availableBytes = 0;
    std::uint64_t hostBytes = 0;
    Ranks ranks{};  ///< Those that share a node or a GPU each count their part of its memory.

    [[nodiscard]] bool isGpu() const { return request.gpu.has_value(); }
};

/// The CPU with OpenMP's current thread count.
Device describeCpu(const Ranks& ranks = {});

/// Sets the thread count. Ranks that may run on the same cores divide them.
void takeCores(const Settings& settings, const Ranks& ranks = {});

/// Does that, and selects the device; the ranks on a node take its GPUs in turn. Throws
/// InputError if there is no such GPU.
Device takeDevice(const Settings& settings, const Ranks& ranks = {});

/// Throws InputError, before it allocates anything, if the run does not fit in memory,
/// counting the `fields` that will be downloaded.
std::unique_ptr<Stepper> makeStepper(const Device& device, const GravityConfig& config,
                                     const Snapshot& snapshot, const Fields& fields = {});

}  // namespace pmsim
