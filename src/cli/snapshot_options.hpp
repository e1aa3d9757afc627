// Reads the options that `analyze` and `render` share. An empty text is an option not given.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "io/particle_file.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim::cli {

ParticleInput readSnapshot(Settings settings, const std::filesystem::path& path);

// Lengths with a unit are converted to the snapshot's.

std::optional<double> parseLength(const std::string& text, std::string_view flag,
                                  const Snapshot& snapshot);

std::optional<std::array<double, 2>> parseRange(const std::string& text, std::string_view flag,
                                                codec::Number::Sign sign, const Snapshot& snapshot);

}  // namespace pmsim::cli
