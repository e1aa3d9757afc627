// Stars-PM's format: int32 N, then N masses, N positions and N velocities, all little-endian
// float32. It implies G = 1 and the periodic box [0, 6)^3.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

bool isAbin(const InputFile& file);
ParticleInput readAbin(const InputFile& file, const ReadOptions& options);

/// Throws an InputError unless the snapshot fits that box with G = 1.
Notes writeAbin(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
