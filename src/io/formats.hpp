// The way in and out for particle files of any format.
#pragma once

#include <filesystem>

#include "core/snapshot.hpp"

namespace pmsim {

/// Reads a file and checks its particles. Throws InputError.
Snapshot readSnapshot(const std::filesystem::path& path);

/// Refuses a name whose ending gives no format, or a file that exists unless `overwrite` is set.
void checkOutputFile(const std::filesystem::path& path, bool overwrite);

/// Writes the format that the name's ending gives.
void writeSnapshot(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
