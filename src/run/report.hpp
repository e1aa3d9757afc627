// What a run tells the user.
#pragma once

#include <optional>

#include "run/console.hpp"
#include "run/plan.hpp"
#include "run/stopwatch.hpp"

namespace pmsim {

/// Prints the input, the device and the method.
void printSetUp(Console& console, const Job& job);

/// Prints the kernel, its memory and the schedule.
void printRunChoices(Console& console, const Job& job);

void printStageTimes(Console& console, const Timeline& timeline, const StageTimes& times);

/// One line on a terminal, kept up to date; a line every few seconds in a pipe.
class Progress {
public:
    explicit Progress(Console& console) : console_(console) {}

    void noteEnergy(double energy);

    /// Cheap enough to call after every step.
    void update(const Timeline& timeline);

    /// The change in total energy since the start, as a fraction of it.
    [[nodiscard]] double energyDrift() const;

private:
    Console& console_;
    Stopwatch running_;
    double lastShown_ = 0;
    std::optional<double> firstEnergy_;
    double energy_ = 0;
};

}  // namespace pmsim
