#pragma once

#include "run/run_output.hpp"

namespace pmsim {

/// One line on a terminal, kept up to date; an occasional line in a pipe.
class Progress : public Observer {
public:
    Progress(RunOutput& output, const Simulation& simulation)
        : output_(output), first_(simulation.timeline()), outputSecondsBefore_(output.seconds) {}

    [[nodiscard]] bool isDue(const Timeline& /*timeline*/) const override { return true; }

    void observe(const Simulation& simulation) override {
        const Timeline& timeline = simulation.timeline();
        if (timeline.diagnosticsDue()) energyError_ = simulation.energyError();
        const double now = running_.seconds();
        steppingSeconds_ = now - (output_.seconds - outputSecondsBefore_);
        // In a pipe the lines grow rarer, so that a run of days leaves a short log.
        if (now - lastShown_ < (output_.console.isTerminal() ? 0.2 : std::max(5.0, 0.1 * now)))
            return;
        lastShown_ = now;
        const double done = timeline.fractionDone();
        output_.console.showStatus(fmt::format(
            "{}  step {}  {:.4g} steps/s  energy {:+.1e}  {} left", describeTime(timeline),
            timeline.step(), static_cast<double>(timeline.step() - first_.step()) / now,
            energyError_, formatDuration(now * (1 - done) / (done - first_.fractionDone()))));
    }

    void finish(const Simulation& simulation) override {
        const Timeline& timeline = simulation.timeline();
        const std::int64_t steps = timeline.step() - first_.step();
        if (steps == 0) return;
        output_.console.print("{} steps to {}, {:.4g} ms a step; {} by {:+.1e}", steps,
                              describeTime(timeline),
                              1e3 * steppingSeconds_ / static_cast<double>(steps),
                              timeline.schedule().comoving ? "the Layzer-Irvine balance is off"
                                                           : "the energy changed",
                              simulation.energyError());
        if (std::abs(simulation.energyError()) > 0.15) {
            output_.console.print(
                "note       Unless a bar did that work, the mesh or the steps were too coarse for "
                "these particles.");
        }
    }

private:
    static std::string describeTime(const Timeline& timeline) {
        return timeline.schedule().comoving ? fmt::format("z = {:.4g}", timeline.redshift())
                                            : fmt::format("t = {:g}", timeline.time());
    }

    static std::string formatDuration(double seconds) {
        if (seconds < 120) return fmt::format("{:.0f} s", seconds);
        if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
        return fmt::format("{:.1f} h", seconds / 3600);
    }

    RunOutput& output_;
    Timeline first_;
    double outputSecondsBefore_;
    double energyError_ = 0;
    Stopwatch running_;
    double steppingSeconds_ = 0;
    double lastShown_ = 0;
};

}  // namespace pmsim
