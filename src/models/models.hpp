#pragma once

#include <cstdint>

#include "core/names.hpp"
#include "models/exponential_disc.hpp"

namespace pmsim {

using ModelMaker = Snapshot (*)(std::int64_t count, std::uint64_t seed);

inline constexpr NameTable<ModelMaker, 1> builtInModels{{{"exp-disc", makeExponentialDisc}}};

}  // namespace pmsim
