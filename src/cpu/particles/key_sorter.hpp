#pragma once

#include <cstdint>

#include "backend/keyed_order.hpp"

namespace pmsim::cpu {

struct KeySorter {
    /// A stable sort by keys of so many `bits`.
    static void sort(KeyedOrder& items, std::int64_t count, int bits);
};

}  // namespace pmsim::cpu
