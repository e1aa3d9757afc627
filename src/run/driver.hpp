#pragma once

#include "run/console.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Runs a simulation from start to end. Bad input throws InputError before any output is made.
void runSimulation(const Settings& requested, bool overwrite, Console& console);

}  // namespace pmsim
