#include "run/run_log.hpp"

#include <fmt/format.h>

#include <string>

#include "run/power_csv.hpp"

namespace pmsim {
namespace {

std::string timingsHeading() {
    std::string heading = "step,time,total_ms";
    for (const auto& stage : stageNames) heading += fmt::format(",{}_ms", stage.name);
    return heading;
}

}  // namespace

RunLog::RunLog(const RunFolder& folder, const std::string& diagnosticsHeading, bool withPower,
               std::optional<std::int64_t> lastStepKept) {
    if (!folder.isWritable()) return;
    diagnostics_.emplace(folder.diagnostics(), "step,time," + diagnosticsHeading, lastStepKept);
    timings_.emplace(folder.timings(), timingsHeading(), lastStepKept);
    if (withPower)
        power_.emplace(folder.power(), fmt::format("step,time,{}", powerHeading), lastStepKept);
}

void RunLog::add(const Timeline& timeline, const PowerSpectrum& spectrum, double redshift) {
    if (!power_) return;
    for (const std::string& row : powerRows(spectrum, redshift))
        power_->add(fmt::format("{},{:.15g},{}", timeline.step(), timeline.time(), row));
}

void RunLog::add(const Timeline& timeline, const std::string& diagnostics) {
    if (diagnostics_)
        diagnostics_->add(
            fmt::format("{},{:.15g},{}", timeline.step(), timeline.time(), diagnostics));
}

void RunLog::add(const Timeline& timeline, const StageTimes& times) {
    if (!timings_) return;
    std::string row =
        fmt::format("{},{:.15g},{:.4f}", timeline.step(), timeline.time(), times.total());
    for (const auto& stage : stageNames) row += fmt::format(",{:.4f}", times[stage.value]);
    timings_->add(row);
}

}  // namespace pmsim
