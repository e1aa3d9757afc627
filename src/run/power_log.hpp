#pragma once

#include "run/run_output.hpp"

namespace pmsim {

inline constexpr std::string_view powerHeading = "redshift,k,power,modes,shot_noise";

inline std::vector<std::string> powerRows(const PowerSpectrum& spectrum, double redshift) {
    std::vector<std::string> rows;
    rows.reserve(spectrum.bins.size());
    for (const auto& [k, power, modes] : spectrum.bins) {
        rows.push_back(fmt::format("{:.10g},{:.7g},{:.7g},{},{:.7g}", redshift, k, power, modes,
                                   spectrum.shotNoise));
    }
    return rows;
}

/// Writes power.csv.
class PowerLog : public Observer {
public:
    PowerLog(RunOutput& output, const Simulation& simulation)
        : output_(output), table_(output.folder, "power.csv", powerHeading, simulation) {}

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.outputDue();
    }

    void observe(const Simulation& simulation) override {
        const Timeline& timeline = simulation.timeline();
        const auto spectrum = output_.timed([&] { return simulation.powerSpectrum().value(); });
        for (const std::string& row : powerRows(spectrum, timeline.redshift()))
            table_.add(timeline, row);
    }

private:
    RunOutput& output_;
    RunTable table_;
};

}  // namespace pmsim
