#pragma once

#include <cstdint>
#include <optional>

#include "io/file.hpp"
#include "run/run_folder.hpp"
#include "run/timeline.hpp"
#include "stepper/power_spectrum.hpp"
#include "stepper/stage_times.hpp"

namespace pmsim {

/// diagnostics.csv, timings.csv and power.csv. Each row can be read as soon as it is added.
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
    std::optional<OutputFile> diagnostics_;
    std::optional<OutputFile> timings_;
    std::optional<OutputFile> power_;
};

}  // namespace pmsim
