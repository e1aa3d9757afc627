#pragma once

#include "stepper/tallies.hpp"

namespace pmsim {

/// Answers tallies about `snapshot`, which must outlive the result.
Census censusOf(const Snapshot& snapshot);

}  // namespace pmsim
