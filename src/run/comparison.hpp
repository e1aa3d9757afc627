#pragma once

#include <string>
#include <vector>

#include "run/plan.hpp"

namespace pmsim {

/// What one kernel did on the common input. Times are milliseconds a step.
struct KernelResult {
    PmKernel kernel;
    StageTimes stages;
    double wholeStep;
    double largestDifference;  ///< Of any velocity component, from pm0's.
};

/// Runs every kernel from the same start, pm0 first: one step to warm up, `steps` with a clock on
/// each stage, and `steps` more with only a clock round them all.
std::vector<KernelResult> compareKernels(const Job& job, std::int64_t steps);

}  // namespace pmsim
