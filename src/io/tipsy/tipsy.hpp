// Tipsy: a header with the time and three counts, then records for gas, dark matter
// and stars. Standard files are big-endian. There are no IDs, units or box.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

bool isTipsy(const InputFile& file);
ParticleInput readTipsy(const InputFile& file, const ReadOptions& options);
Notes writeTipsy(const std::filesystem::path& path, const Snapshot& given);

}  // namespace pmsim
