#include "run/report.hpp"

#include <cmath>
#include <string>

#include "core/text.hpp"

namespace pmsim {
namespace {

std::string formatDuration(double seconds) {
    if (seconds < 120) return fmt::format("{:.0f} s", seconds);
    if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void printSetUp(Console& console, const Job& job) {
    const Plan& plan = job.plan;
    const PmConfig& gravity = plan.gravity;
    const auto count = static_cast<std::int64_t>(job.snapshot.size());
    console.print("input      {}, {} particles", plan.settings.input.filename().string(), count);
    console.print("device     {}", plan.device.name);
    console.print("mesh       {} x {} x {}, {} assignment, differences of order {}",
                  gravity.cells.x, gravity.cells.y, gravity.cells.z,
                  nameOf(assignmentNames, gravity.assignment), gravity.gradientOrder);
    console.print("boundary   periodic, box {:g}", gravity.box);
    console.print("softening  by the mesh, whose cells are {:.4g} wide",
                  gravity.box / std::min({gravity.cells.x, gravity.cells.y, gravity.cells.z}));
}

void printRunChoices(Console& console, const Job& job) {
    const Plan& plan = job.plan;
    const PmConfig& gravity = plan.gravity;
    const Schedule& schedule = plan.schedule;
    const auto count = static_cast<std::int64_t>(job.snapshot.size());
    console.print("kernel     {}{}", nameOf(pmKernelNames, gravity.kernel),
                  gravity.kernel == PmKernel::Fused
                      ? ""
                      : fmt::format(", {} threads a block", gravity.blockSize));
    console.print("memory     up to {} of {}", formatBytes(deviceBytes(gravity, count)),
                  formatBytes(static_cast<double>(plan.device.availableBytes)));
    console.print("time       dt = {:g}, from t = {:g} {}", schedule.dt, schedule.start,
                  schedule.end ? fmt::format("to {:g}", *schedule.end)
                               : fmt::format("for {} steps", schedule.steps.value_or(0)));
}

void printStageTimes(Console& console, const Timeline& timeline, const StageTimes& times) {
    std::string stages;
    for (const auto& [name, stage] : stageNames) {
        if (times[stage] > 0) stages += fmt::format("  {} {:.3f}", name, times[stage]);
    }
    console.print("step {}:{}  total {:.3f} ms", timeline.step(), stages, times.total());
}

void Progress::noteEnergy(double energy) {
    if (!firstEnergy_) firstEnergy_ = energy;
    energy_ = energy;
}

double Progress::energyDrift() const {
    const double first = firstEnergy_.value_or(0);
    return first == 0 ? 0 : (energy_ - first) / std::abs(first);
}

void Progress::update(const Timeline& timeline) {
    const double now = running_.seconds();
    // In a pipe the lines grow rarer, so that a run of days leaves a short log.
    const double pause = console_.isTerminal() ? 0.2 : std::max(5.0, 0.1 * now);
    if (now - lastShown_ < pause) return;
    lastShown_ = now;

    const double done = timeline.fractionDone();
    console_.showStatus(fmt::format("t = {:.5g}  step {}  {:.4g} steps/s  energy {:+.1e}  {} left",
                                    timeline.time(), timeline.step(),
                                    static_cast<double>(timeline.step()) / now, energyDrift(),
                                    formatDuration(now * (1 - done) / done)));
}

}  // namespace pmsim
