#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/interface.hpp"
#include "cuda/gpu.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The CPU or GPU that a run has taken.
struct Device {
    DeviceRequest request;  ///< What asks for this device again.
    std::string name;
    int threads = 1;  ///< On the host.
    std::uint64_t totalBytes = 0;
    std::uint64_t availableBytes = 0;
    std::uint64_t hostBytes = 0;
    Ranks ranks{};  ///< Those that share a node or a GPU each count their part of its memory.

    [[nodiscard]] bool isGpu() const { return request.gpu.has_value(); }
};

/// Sets the calling thread's number of OpenMP threads while it lives, and any GPU of the device.
class DeviceScope : Immovable {
public:
    explicit DeviceScope(const Device& device);
    ~DeviceScope();

private:
    int threadsBefore_;
};

/// By default with as many threads as OpenMP would take. Ranks on the same cores divide them.
Device describeCpu(std::optional<int> threads = {}, const Ranks& ranks = {});

/// The ranks on a node take its GPUs in turn, from the `named` one, through `select`, which acts
/// as `selectGpu` does. Throws InputError if that fails. With none named, it takes the next GPU
/// that works instead, or the `cpu`, whose name then says what is wrong.
Device chooseAmong(const GpuInventory& inventory, std::optional<int> named, Device cpu,
                   const std::function<std::uint64_t(int)>& select);

/// The device that the settings ask for. Throws InputError if it cannot be had.
Device takeDevice(const Settings& settings, const Ranks& ranks = {});

/// What will be taken from the particles besides their motion. Each takes memory.
struct OutputNeeds {
    Fields fields{};
    bool power = false;
};

/// Throws InputError, before it allocates anything, if the run does not fit in memory.
Dynamics makeDynamics(const Device& device, const GravityConfig& config, const Snapshot& snapshot,
                      const OutputNeeds& output = {});

/// The same for giving a snapshot the particles of its lattice.
void realiseLattice(const Device& device, Snapshot& snapshot);

ExactSummer exactSummerOf(const Device& device);

}  // namespace pmsim
