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

/// The first name of each is the one to print.
inline constexpr NameTable<int, 10> typeNames{{{"halo", 1},
                                               {"disc", 2},
                                               {"bulge", 3},
                                               {"stars", 4},
                                               {"1", 1},
                                               {"2", 2},
                                               {"3", 3},
                                               {"4", 4},
                                               {"5", 5},
                                               {"disk", 2}}};

enum class Precision : std::uint8_t { Single, Double };

inline constexpr NameTable<Precision, 2> precisionNames{
    {{"single", Precision::Single}, {"double", Precision::Double}}};

/// Of a run. A mixed one has its particles in double precision, and finds their forces in single.
enum class RunPrecision : std::uint8_t { Single, Mixed, Double };

inline constexpr NameTable<RunPrecision, 3> runPrecisionNames{{{"single", RunPrecision::Single},
                                                               {"mixed", RunPrecision::Mixed},
                                                               {"double", RunPrecision::Double}}};

/// The optional contents of a snapshot.
struct Fields {
    bool acceleration = false;
    bool potential = false;
    bool density = false;

    bool operator==(const Fields&) const = default;
};

}  // namespace pmsim
