#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cuda/gpu_stepper.hpp"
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

/// The CPU with OpenMP's current thread count. Any `remark` becomes part of its name.
Device describeCpu(const Ranks& ranks = {}, const std::string& remark = "");

/// The ranks on a node take its GPUs in turn, from the `named` one, through `select`, which acts
/// as `selectGpu` does. Throws InputError if that fails. With none named, it takes the next GPU
/// that works instead, or the CPU, whose name then says what is wrong.
Device chooseAmong(const GpuInventory& inventory, std::optional<int> named, const Ranks& ranks,
                   const std::function<std::uint64_t(int)>& select);

/// Sets the thread count. Ranks that may run on the same cores divide them.
void takeCores(const Settings& settings, const Ranks& ranks = {});

/// Does that, and selects the device that the settings ask for, or throws InputError.
Device takeDevice(const Settings& settings, const Ranks& ranks = {});

/// Throws InputError, before it allocates anything, if the run does not fit in memory,
/// counting the `fields` that will be downloaded.
std::unique_ptr<Stepper> makeStepper(const Device& device, const GravityConfig& config,
                                     const Snapshot& snapshot, const Fields& fields = {});

}  // namespace pmsim
