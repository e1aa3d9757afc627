#pragma once

#include <cstdint>

#include "core/names.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// The classic disc of Stars-PM, in the middle of a periodic box of side 6, with G = 1: scale
/// length 0.25, Toomre Q = 1, no halo, clockwise seen from +z. Particles are ordered by radius.
Snapshot makeExponentialDisc(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

// Isotropic spheres with G = M = scale radius = 1, at rest about the origin, and not truncated.

Snapshot makePlummerSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

/// The cusp is at the origin. The centre of mass is not: a sample's outermost particle decides it.
Snapshot makeHernquistSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks = {});

using ModelMaker = Snapshot (*)(std::int64_t count, std::uint64_t seed, const Ranks& ranks);

inline constexpr NameTable<ModelMaker, 3> builtInModels{{{"exp-disc", makeExponentialDisc},
                                                         {"plummer", makePlummerSphere},
                                                         {"hernquist", makeHernquistSphere}}};

}  // namespace pmsim
