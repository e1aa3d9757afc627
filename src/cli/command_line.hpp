#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "run/console.hpp"

namespace pmsim::cli {

inline constexpr int exitDone = 0;
inline constexpr int exitFailed = 1;
inline constexpr int exitBadInput = 2;
inline constexpr int exitStopped = 128;  ///< Plus the signal.

/// Carries out a command line, given without the program's name. Returns the exit status.
int execute(const std::vector<std::string>& arguments, Console& console, std::ostream& errors);

}  // namespace pmsim::cli
