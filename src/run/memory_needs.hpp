#pragma once

#include <cstdint>

#include "run/device.hpp"

namespace pmsim {

/// Upper bounds on what a run takes, in bytes. On the CPU, all of it is on the host.
struct MemoryNeeds {
    double onGpu = 0;
    double onHost = 0;

    static MemoryNeeds of(const GravityConfig& config, std::int64_t particleCount,
                          const Fields& fields, bool gpu);

    [[nodiscard]] bool fit(const Device& device) const;
};

/// Throws an InputError that says what the run needs, what there is, and what would fit.
void checkMemory(const Device& device, const GravityConfig& config, std::int64_t particleCount,
                 const Fields& fields);

/// The largest M for which M^3 particles on an M^3 mesh fit.
int largestCube(const Device& device);

}  // namespace pmsim
