#pragma once

#include <array>
#include <cstdint>

namespace pmsim {

/// What a backend's KeySorter sorts. The first array of each pair has the values, before and after,
/// and the second is its spare. A sort may swap them.
struct KeyedOrder {
    std::array<std::uint64_t*, 2> keys;
    std::array<std::uint32_t*, 2> order;
};

}  // namespace pmsim
