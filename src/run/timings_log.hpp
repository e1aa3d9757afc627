#pragma once

#include "run/run_output.hpp"

namespace pmsim {

/// Writes timings.csv, and prints each step's stages if that is asked for.
class TimingsLog : public Observer {
public:
    TimingsLog(RunOutput& output, const Simulation& simulation)
        : console_(output.console),
          table_(output.folder, "timings.csv", heading(), simulation),
          everyStep_(simulation.plan().request.output.timings) {}

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.step() > 0 && (everyStep_ || timeline.diagnosticsDue());
    }
    [[nodiscard]] StepNeeds needs() const override { return {.stageTimes = true}; }

    void observe(const Simulation& simulation) override {
        const StageTimes& times = simulation.stageTimes();
        std::string row = fmt::format("{:.4f}", times.total());
        std::string line;
        for (const auto& [name, stage] : stageNames) {
            row += fmt::format(",{:.4f}", times[stage]);
            if (times[stage] > 0) line += fmt::format("  {} {:.3f}", name, times[stage]);
        }
        const Timeline& timeline = simulation.timeline();
        table_.add(timeline, row);
        if (everyStep_)
            console_.print("step {}:{}  total {:.3f} ms", timeline.step(), line, times.total());
    }

private:
    static std::string heading() {
        std::string text = "total_ms";
        for (const auto& stage : stageNames) text += fmt::format(",{}_ms", stage.name);
        return text;
    }

    Console& console_;
    RunTable table_;
    bool everyStep_;
};

}  // namespace pmsim
