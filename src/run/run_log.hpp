#pragma once

#include "io/file.hpp"
#include "physics/conserved.hpp"
#include "run/run_folder.hpp"
#include "run/timeline.hpp"
#include "stepper/stage_times.hpp"

namespace pmsim {

/// diagnostics.csv and timings.csv. Each row can be read as soon as it is added.
class RunLog {
public:
    explicit RunLog(const RunFolder& folder);

    void add(const Timeline& timeline, const Conserved& sums);
    void add(const Timeline& timeline, const StageTimes& times);

private:
    OutputFile diagnostics_;
    OutputFile timings_;
};

}  // namespace pmsim
