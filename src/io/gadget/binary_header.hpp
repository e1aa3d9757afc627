#pragma once

#include <array>
#include <cstdint>

namespace pmsim::gadget {

/// The first record of a binary file, byte for byte, as GADGET-2 and GADGET-3 have it.
struct BinaryHeader {
    std::array<std::uint32_t, particleTypeCount> count;
    std::array<double, particleTypeCount> mass;  ///< 0 for a type whose masses are in a record.
    double time;
    double redshift;
    std::array<std::int32_t, 2> gasFlags;
    std::array<std::uint32_t, particleTypeCount> totalCount;
    std::int32_t coolingFlag;
    std::int32_t fileCount;
    double box;
    double omegaMatter;
    double omegaLambda;
    double hubble;
    double hubbleInCodeUnits;  ///< GADGET-4's. The others have two flags here.
    std::array<std::uint32_t, particleTypeCount> totalCountHighWord;
    std::int32_t entropyFlag;
    std::int32_t doublePrecisionFlag;
    std::array<std::byte, 56> unused;

    /// How many masses the mass record holds.
    [[nodiscard]] std::uint64_t listedMasses() const {
        std::uint64_t listed = 0;
        for (int type = 0; type < particleTypeCount; ++type)
            listed += mass[type] == 0 ? count[type] : 0;
        return listed;
    }
};

static_assert(sizeof(BinaryHeader) == 256);

}  // namespace pmsim::gadget
