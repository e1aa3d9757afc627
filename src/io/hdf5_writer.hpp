// Writes the GADGET-style HDF5 layout that yt and pynbody open with no arguments.
// docs/formats.md describes it, with the reason for each of its oddities.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/snapshot.hpp"

namespace pmsim {

inline constexpr std::int32_t snapshotFormatVersion = 1;

/// Where in a run a snapshot was taken.
struct RunRecord {
    std::int64_t step = 0;
    std::string config;  ///< The resolved settings, as YAML.
};

/// `run` is null for a snapshot that no run made.
void writeHdf5(const std::filesystem::path& path, const Snapshot& snapshot, const RunRecord* run);

}  // namespace pmsim
