// What a run tells the user before its first step and after its last.
#pragma once

#include <filesystem>
#include <optional>

#include "plan/plan.hpp"
#include "run/console.hpp"
#include "sim/observer.hpp"

namespace pmsim {

/// Prints the input, the device and the method.
void printSetUp(Console& console, const PlannedInput& planned);

void printExternal(Console& console, const ExternalPotentials& potentials);

void printMethod(Console& console, const Plan& plan, const Snapshot& snapshot);
void printSoftening(Console& console, const Softening& softening, const Snapshot& snapshot);
void printKernel(Console& console, const Plan& plan);

/// Prints the kernel, its memory and the schedule.
void printRunChoices(Console& console, const Plan& plan, const Snapshot& snapshot);

NoteSink notePrinter(Console& console);
void printNotes(Console& console, const Notes& notes);

void printEnding(Console& console, const std::filesystem::path& folder, bool hasSnapshots,
                 std::optional<int> signal, double seconds);

}  // namespace pmsim
