// NEMO's structured binary files: tagged items, which sets group, in either byte order. A SnapShot
// set holds Parameters and Particles. There are no units, types or box.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

namespace nemo {
inline constexpr std::uint16_t scalarMagic = 0x0992;
inline constexpr std::uint16_t arrayMagic = 0x0B92;

/// A CoordSystem has its kind, its dimensions and its derivatives in a byte each.
inline constexpr std::int32_t cartesian = 1;
}  // namespace nemo

bool isNemo(const InputFile& file);

/// Of several snapshots it reads the first, as NEMO's own programs do.
ParticleInput readNemo(const InputFile& file, const ReadOptions& options);

/// Little-endian, in the snapshot's precision.
Notes writeNemo(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
