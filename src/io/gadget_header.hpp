#pragma once

#include <array>
#include <cstdint>

#include "core/snapshot.hpp"

namespace pmsim::gadget {

/// The first record of a binary file, byte for byte.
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
    std::array<std::byte, 96> unused;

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
