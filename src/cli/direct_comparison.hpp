#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace pmsim {

/// One rung of the ladder of direct summation.
struct RungResult {
    DirectKernel kernel;
    bool onGpu;
    int threads;                   ///< Of the CPU, or of a block.
    std::int64_t particleCount;    ///< Fewer than the input's, where all would take too long.
    double interactionsPerSecond;  ///< N^2 over the time of a whole step.
    double error;                  ///< The rms relative error of a sample of accelerations.
};

/// Times the CPU's kernels, on one thread and on all, and then the GPU's if the job has one. Each
/// takes `steps` steps, or else as many as fill a fraction of a second.
std::vector<RungResult> compareDirectKernels(const Plan& plan, const Snapshot& snapshot,
                                             std::optional<std::int64_t> steps);

}  // namespace pmsim
