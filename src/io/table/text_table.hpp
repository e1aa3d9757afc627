// Tables of one particle a line, as people and other codes write them.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

/// Starts a table that pmsim wrote, whose comments then give the time, box, units and so on.
inline constexpr std::string_view ownTableHeading = "# Particles written by pmsim";

bool isText(const InputFile& file);
ParticleInput readTextTable(const InputFile& file, const ReadOptions& options);

/// Separated by spaces, with everything else in comments.
Notes writeTextTable(const std::filesystem::path& path, const Snapshot& snapshot);

/// Only a heading and rows, as spreadsheets expect.
Notes writeCsvTable(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
