#pragma once

#include <cstdint>
#include <optional>

#include "io/file.hpp"
#include "run/run_folder.hpp"
#include "run/timeline.hpp"
#include "stepper/stage_times.hpp"

namespace pmsim {

/// diagnostics.csv and timings.csv. Each row can be read as soon as it is added.
class RunLog {
public:
    /// A resumed run keeps the rows up to `lastStepKept`.
    RunLog(const RunFolder& folder, const std::string& diagnosticsHeading,
           std::optional<std::int64_t> lastStepKept);

    void add(const Timeline& timeline, const std::string& diagnostics);
    void add(const Timeline& timeline, const StageTimes& times);

private:
    OutputFile diagnostics_;
    OutputFile timings_;
};

}  // namespace pmsim
