// Isotropic spheres with G = M = scale radius = 1, at rest about the origin, and not truncated.
#pragma once

#include <cstdint>

#include "particles/snapshot.hpp"

namespace pmsim {

Snapshot makePlummerSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

/// The cusp is at the origin. The centre of mass is not: a sample's outermost particle decides it.
Snapshot makeHernquistSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

}  // namespace pmsim
