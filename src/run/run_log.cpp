#include "run/run_log.hpp"

#include <fmt/format.h>

#include <fstream>
#include <string>

#include "core/text.hpp"
#include "run/power_csv.hpp"

namespace pmsim {
namespace {

void writeRow(std::optional<OutputFile>& file, const std::string& row) {
    if (!file) return;
    file->write(row + '\n');
    file->flush();
}

/// The bytes of the heading, and of the whole rows up to `lastStep` that follow it.
std::uintmax_t bytesToKeep(const std::filesystem::path& path, std::int64_t lastStep) {
    std::ifstream file(path);
    std::uintmax_t bytes = 0;
    for (std::string row; std::getline(file, row) && !file.eof(); bytes += row.size() + 1) {
        const std::optional<double> step = parseNumber(row.substr(0, row.find(',')));
        if (bytes > 0 && (!step || *step > static_cast<double>(lastStep))) break;
    }
    return bytes;
}

std::optional<OutputFile> openLog(const std::filesystem::path& path, const std::string& heading,
                                  std::optional<std::int64_t> lastStepKept) {
    const std::uintmax_t kept = lastStepKept ? bytesToKeep(path, *lastStepKept) : 0;
    if (kept > 0) std::filesystem::resize_file(path, kept);
    std::optional<OutputFile> file(std::in_place, path,
                                   kept > 0 ? OutputFile::Mode::Append : OutputFile::Mode::Replace);
    if (kept == 0) writeRow(file, heading);
    return file;
}

std::string timingsHeading() {
    std::string heading = "step,time,total_ms";
    for (const auto& stage : stageNames) heading += fmt::format(",{}_ms", stage.name);
    return heading;
}

}  // namespace

RunLog::RunLog(const RunFolder& folder, const std::string& diagnosticsHeading, bool withPower,
               std::optional<std::int64_t> lastStepKept) {
    if (!folder.isWritable()) return;
    diagnostics_ = openLog(folder.diagnostics(), "step,time," + diagnosticsHeading, lastStepKept);
    timings_ = openLog(folder.timings(), timingsHeading(), lastStepKept);
    if (withPower)
        power_ = openLog(folder.power(), fmt::format("step,time,{}", powerHeading), lastStepKept);
}

void RunLog::add(const Timeline& timeline, const PowerSpectrum& spectrum, double redshift) {
    if (!power_) return;
    for (const std::string& row : powerRows(spectrum, redshift)) {
        power_->write(fmt::format("{},{:.15g},{}\n", timeline.step(), timeline.time(), row));
    }
    power_->flush();
}

void RunLog::add(const Timeline& timeline, const std::string& diagnostics) {
    writeRow(diagnostics_,
             fmt::format("{},{:.15g},{}", timeline.step(), timeline.time(), diagnostics));
}

void RunLog::add(const Timeline& timeline, const StageTimes& times) {
    std::string row =
        fmt::format("{},{:.15g},{:.4f}", timeline.step(), timeline.time(), times.total());
    for (const auto& stage : stageNames) row += fmt::format(",{:.4f}", times[stage.value]);
    writeRow(timings_, row);
}

}  // namespace pmsim
