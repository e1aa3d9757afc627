#pragma once

#include "particles/snapshot.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// Answers tallies about `snapshot`, which must outlive the result.
ParticleStats statsOf(const Snapshot& snapshot);

}  // namespace pmsim
