#pragma once

#include <cstdint>

#include "core/names.hpp"
#include "models/exponential_disc.hpp"
#include "models/spheres.hpp"

namespace pmsim {

using ModelMaker = Snapshot (*)(std::int64_t count, std::uint64_t seed, const Ranks& ranks);

inline constexpr NameTable<ModelMaker, 3> builtInModels{{{"exp-disc", makeExponentialDisc},
                                                         {"plummer", makePlummerSphere},
                                                         {"hernquist", makeHernquistSphere}}};

}  // namespace pmsim
