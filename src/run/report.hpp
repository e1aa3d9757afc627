// What a run tells the user.
#pragma once

#include <filesystem>
#include <optional>

#include "run/console.hpp"
#include "run/job.hpp"
#include "run/stopwatch.hpp"
#include "run/timeline.hpp"

namespace pmsim {

/// Prints the input, the device and the method.
void printSetUp(Console& console, const Job& job);

void printExternal(Console& console, const ExternalPotentials& potentials);

void printMethod(Console& console, const Job& job);
void printKernel(Console& console, const Job& job);

/// Prints the kernel, its memory and the schedule.
void printRunChoices(Console& console, const Job& job, const Schedule& schedule);

void printNotes(Console& console, const Notes& notes);

void printStageTimes(Console& console, const Timeline& timeline, const StageTimes& times);

void printEnding(Console& console, const std::filesystem::path& folder, bool hasSnapshots,
                 std::optional<int> signal, double seconds);

/// One line on a terminal, kept up to date; an occasional line in a pipe.
class Progress {
public:
    Progress(Console& console, const Timeline& timeline, bool cosmological);

    void noteEnergyError(double error) { energyError_ = error; }

    /// Cheap enough to call after every step.
    void update();

    void printSummary(double steppingSeconds) const;

private:
    [[nodiscard]] std::string describeTime() const;

    Console& console_;
    const Timeline& timeline_;
    std::int64_t firstStep_;
    double firstFraction_;
    bool cosmological_;
    double energyError_ = 0;
    Stopwatch running_;
    double lastShown_ = 0;
};

}  // namespace pmsim
