// Turns what the user asked for into what will be done. Choices depend only on the settings and
// the input, never on how much memory happens to be free.
#pragma once

#include "run/device.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"

namespace pmsim {

struct Plan {
    Settings settings;  ///< With every `auto` replaced by what was chosen.
    Device device;
    PmConfig gravity;
    Schedule schedule;
};

struct Job {
    Plan plan;
    Snapshot snapshot;
};

/// Reads the input, takes the device and resolves the settings. Throws InputError.
Job prepareJob(const Settings& requested);

/// The size nearest `wanted` that is even and has no prime factor above 5.
int fftFriendlySize(double wanted);

}  // namespace pmsim
