#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace pmsim {

/// What one kernel did on the common input. Times are milliseconds a step.
struct KernelResult {
    PmKernel kernel;
    StageTimes stages;
    double wholeStep;
    double largestDifference;  ///< Of any velocity component, from pm0's.
};

/// Runs every kernel from the same start, pm0 first: one step to warm up, `steps` with a clock on
/// each stage, and `steps` more with only a clock round them all. Without a `dt`, all
/// steps are as long as the automatic one at the start.
std::vector<KernelResult> comparePmKernels(const Plan& plan, const Snapshot& start,
                                           std::int64_t steps, std::optional<double> dt,
                                           double dtFactor);

}  // namespace pmsim
