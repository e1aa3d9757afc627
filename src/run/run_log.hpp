#pragma once

#include <cstdint>
#include <optional>

#include "io/step_log.hpp"
#include "run/run_folder.hpp"
#include "run/timeline.hpp"
#include "stepper/power_spectrum.hpp"
#include "stepper/stage_times.hpp"

namespace pmsim {

/// diagnostics.csv, timings.csv and power.csv.
class RunLog {
public:
    /// A resumed run keeps the rows up to `lastStepKept`.
    RunLog(const RunFolder& folder, const std::string& diagnosticsHeading, bool withPower,
           std::optional<std::int64_t> lastStepKept);

    void add(const Timeline& timeline, const std::string& diagnostics);
    void add(const Timeline& timeline, const StageTimes& times);
    void add(const Timeline& timeline, const PowerSpectrum& spectrum, double redshift);

private:
    // Only the root has these.
    std::optional<StepLog> diagnostics_;
    std::optional<StepLog> timings_;
    std::optional<StepLog> power_;
};

}  // namespace pmsim
