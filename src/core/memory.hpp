#pragma once

#include <cstdint>
#include <string_view>

#include "core/ranks.hpp"

namespace pmsim {

/// The memory that this process may use, within any limit that a batch system has set.
std::uint64_t hostMemoryBytes();

/// Throws an UnavailableError that names `subject` unless that many particles are allowed, and fit.
void checkRoomForParticles(std::string_view subject, std::uint64_t count, std::size_t bytesEach,
                           const Ranks& ranks);

}  // namespace pmsim
