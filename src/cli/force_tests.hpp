// What `check` and `compare` are made of.
#pragma once

#include "cli/table.hpp"
#include "run/report.hpp"

namespace pmsim::cli {

/// Plans and announces a test of the forces between particles, which takes no steps and ignores
/// external potentials.
PlannedInput planForceTest(Settings request, ParticleInput input, Console& console);

/// Runs every kernel from the same start, pm0 first: one step to warm up, some with a clock on each
/// stage, and as many with only a clock round them all. Each is as long as the first would be.
Table comparePmKernels(const PlannedInput& planned, Settings::Time time, Console& console);

/// Times the CPU's kernels, on one thread and on all, and then the GPU's if the plan has one. Each
/// takes `steps` steps, or else as many as fill a fraction of a second.
Table compareDirectKernels(const PlannedInput& planned, std::optional<std::int64_t> steps,
                           Console& console);

inline std::string milliseconds(double time) {
    return time > 0 ? fmt::format("{:.3f}", time) : "";
}

}  // namespace pmsim::cli
