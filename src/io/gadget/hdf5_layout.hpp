// GADGET's HDF5 layout. We read it as GADGET-4, AREPO, SWIFT and pmsim write it, and write it so
// that yt and pynbody open it with no arguments. docs/formats.md gives the reason for each oddity.
#pragma once

#include <cstdint>
#include "io/particle_file.hpp"
#include "io/run_record.hpp"

namespace pmsim {

inline constexpr std::int32_t snapshotFormatVersion = 1;

bool isHdf5(const InputFile& file);
ParticleInput readHdf5(const InputFile& file, const ReadOptions& options);
Notes writeHdf5(const std::filesystem::path& path, const Snapshot& snapshot);

/// The file gets its name only when it is whole.
void writeCheckpoint(const std::filesystem::path& path, const Snapshot& snapshot,
                     const RunRecord& run);

/// The same for a snapshot with a density and no particles.
void writeGrid(const std::filesystem::path& path, const Snapshot& snapshot);

/// These two read only a little of the file. They throw InputError if they cannot.
RunRecord readRunRecord(const std::filesystem::path& path);
double readSnapshotTime(const std::filesystem::path& path);

/// Whether the file has a format version that only a later pmsim knows.
bool isFromLaterVersion(const std::filesystem::path& path);

}  // namespace pmsim
