#pragma once

#include <cstdint>

#include "particles/snapshot.hpp"

namespace pmsim {

/// The classic disc of Stars-PM, in the middle of a periodic box of side 6, with G = 1: scale
/// length 0.25, Toomre Q = 1, no halo, clockwise seen from +z. Particles are ordered by radius.
Snapshot makeExponentialDisc(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

}  // namespace pmsim
