#pragma once

#include <cstdint>
#include <limits>

#include "core/names.hpp"

namespace pmsim {

/// Devices index particles with 32 bits.
inline constexpr std::int64_t maxParticlesOnRank = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t maxParticles = std::int64_t{1} << 39;

/// GADGET's particle types: 0 gas (only while reading), 1 halo, 2 disc, 3 bulge, 4 stars, 5 black
/// holes.
inline constexpr int particleTypeCount = 6;
inline constexpr int gasType = 0;
inline constexpr int haloType = 1;
inline constexpr int discType = 2;
inline constexpr int bulgeType = 3;
inline constexpr int starType = 4;

enum class Precision : std::uint8_t { Single, Double };

inline constexpr NameTable<Precision, 2> precisionNames{
    {{"single", Precision::Single}, {"double", Precision::Double}}};

/// The optional contents of a snapshot.
struct Fields {
    bool acceleration = false;
    bool potential = false;
    bool density = false;

    bool operator==(const Fields&) const = default;
};

}  // namespace pmsim
