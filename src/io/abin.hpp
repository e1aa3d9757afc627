// Stars-PM's format: int32 N, then N masses, N positions and N velocities, all little-endian
// float32. It implies G = 1 and the periodic box [0, 6)^3.
#pragma once

#include <filesystem>

#include "core/snapshot.hpp"
#include "io/file.hpp"

namespace pmsim {

inline constexpr double abinBox = 6;

Snapshot readAbin(const InputFile& file);
void writeAbin(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
