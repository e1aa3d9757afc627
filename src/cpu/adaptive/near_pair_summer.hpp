#pragma once

#include "gravity/adaptive/near_pairs.hpp"

namespace pmsim::cpu {

struct NearPairSummer {
    /// The most targets in a group. They share the work of fetching their sources.
    static constexpr int groupSize = 128;

    static void sum(const adaptive::NearPairs& pairs, int groups);
};

}  // namespace pmsim::cpu
