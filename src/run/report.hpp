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
    Progress(Console& console, const Timeline& timeline, double startEnergy);

    void noteEnergy(double energy) { energy_ = energy; }

    /// Cheap enough to call after every step.
    void update();

    /// The change in total energy since the start of the run, as a fraction of it.
    [[nodiscard]] double energyDrift() const;

private:
    Console& console_;
    const Timeline& timeline_;
    std::int64_t firstStep_;
    double firstFraction_;
    double startEnergy_;
    double energy_;
    Stopwatch running_;
    double lastShown_ = 0;
};

}  // namespace pmsim
