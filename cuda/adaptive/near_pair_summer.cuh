#pragma once

#include "gravity/adaptive/near_pairs.hpp"

namespace pmsim::gpu {

/// cpu::NearPairSummer documents the members.
struct NearPairSummer {
    static constexpr int groupSize = 32;

    static void sum(const adaptive::NearPairs& pairs, int groups);
};

}  // namespace pmsim::gpu
