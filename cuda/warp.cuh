#pragma once

#include "core/host_device.hpp"

namespace pmsim::gpu {

inline constexpr int lanesPerWarp = 32;
inline constexpr unsigned allLanes = ~0U;

/// The sum of `value` over the warp, in every lane. The whole warp must call it.
template <class T>
__device__ T warpSum(T value) {
    PMSIM_UNROLL
    for (int distance = lanesPerWarp / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(allLanes, value, distance);
    }
    return value;
}

}  // namespace pmsim::gpu
