#pragma once

#include <cstdint>

#include "particles/columns.hpp"
#include "plan/device.hpp"

namespace pmsim {

/// How many particles there are, and what their columns take for each.
struct ParticleLoad {
    std::int64_t count;
    int columnBytes = sizeof(columns::InputIndex::Value);

    static ParticleLoad of(const Snapshot& start) {
        return {static_cast<std::int64_t>(start.size()), columns::bytesFor(start)};
    }
};

/// Upper bounds on what a run takes, in bytes, on a rank that has its even share. On the CPU, all
/// of it is on the host.
struct MemoryNeeds {
    double onGpu = 0;
    double onHost = 0;
    /// The parts of those that hold particles and meshes. Choices that affect a run's results rest
    /// on these alone, since the rest grows with the number of threads.
    double dataOnGpu = 0;
    double dataOnHost = 0;

    static MemoryNeeds of(const GravityConfig& config, ParticleLoad load, const OutputNeeds& output,
                          const Device& device);

    [[nodiscard]] bool fit(const Device& device) const;

    /// Whether its data would, with nothing else on the device.
    [[nodiscard]] bool couldFit(Device device) const {
        device.availableBytes = device.totalBytes;
        return MemoryNeeds{.onGpu = dataOnGpu, .onHost = dataOnHost}.fit(device);
    }
};

/// Throws an InputError that says what the run needs, what there is, and what would fit.
void checkMemory(const Device& device, const GravityConfig& config, ParticleLoad load,
                 const OutputNeeds& output);

/// The largest M for which M^3 particles on an M^3 mesh fit.
int largestCube(const Device& device);

}  // namespace pmsim
