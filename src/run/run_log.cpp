#include "run/run_log.hpp"

#include <fmt/format.h>

#include <string>

namespace pmsim {
namespace {

void writeRow(OutputFile& file, const std::string& row) {
    file.write(row + '\n');
    file.flush();
}

}  // namespace

RunLog::RunLog(const RunFolder& folder)
    : diagnostics_(folder.diagnostics()), timings_(folder.timings()) {
    writeRow(diagnostics_, "step,time,kinetic,potential,total,px,py,pz,lx,ly,lz");
    std::string heading = "step,time,total_ms";
    for (const auto& stage : stageNames) heading += fmt::format(",{}_ms", stage.name);
    writeRow(timings_, heading);
}

void RunLog::add(const Timeline& timeline, const Conserved& sums) {
    const Vec3d p = sums.momentum;
    const Vec3d l = sums.angularMomentum;
    writeRow(diagnostics_, fmt::format("{},{:.15g},{},{},{},{},{},{},{},{},{}", timeline.step(),
                                       timeline.time(), sums.kinetic, sums.potential, sums.energy(),
                                       p.x, p.y, p.z, l.x, l.y, l.z));
}

void RunLog::add(const Timeline& timeline, const StageTimes& times) {
    std::string row =
        fmt::format("{},{:.15g},{:.4f}", timeline.step(), timeline.time(), times.total());
    for (const auto& stage : stageNames) row += fmt::format(",{:.4f}", times[stage.value]);
    writeRow(timings_, row);
}

}  // namespace pmsim
