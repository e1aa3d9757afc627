#pragma once

#include "core/stopwatch.hpp"
#include "io/step_log.hpp"
#include "run/console.hpp"
#include "run/run_folder.hpp"
#include "sim/simulation.hpp"

namespace pmsim {

/// What the observers that write a run's files share.
struct RunOutput {
    const RunFolder& folder;
    Console& console;
    double seconds = 0;  ///< Spent on snapshots and spectra, and so not on steps.

    template <class Work>
    auto timed(const Work& work) {
        const Stopwatch watch;
        auto result = work();
        seconds += watch.seconds();
        return result;
    }
};

/// A CSV file whose rows start with the step and the time. Only the root writes it. A resumed run
/// keeps the rows up to its step.
class RunTable {
public:
    RunTable(const RunFolder& folder, std::string_view name, std::string_view heading,
             const Simulation& simulation) {
        if (!folder.isWritable()) return;
        const auto& record = simulation.resumedFrom();
        log_.emplace(folder.path() / name, fmt::format("step,time,{}", heading),
                     record ? std::optional(record->step) : std::nullopt);
    }

    void add(const Timeline& timeline, std::string_view row) {
        if (log_) log_->add(fmt::format("{},{:.15g},{}", timeline.step(), timeline.time(), row));
    }

private:
    std::optional<StepLog> log_;
};

}  // namespace pmsim
