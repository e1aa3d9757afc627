#pragma once

#include <atomic>

#include "core/host_device.hpp"

namespace pmsim {

/// Adds to a counter that other threads share, and returns what it held before.
PMSIM_HD int fetchAdd(int& counter, int amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, amount);
#else
    return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

PMSIM_HD void setBits(int& flags, int bits) {
    if (bits == 0) return;
#ifdef __CUDA_ARCH__
    atomicOr(&flags, bits);
#else
    std::atomic_ref(flags).fetch_or(bits, std::memory_order_relaxed);
#endif
}

}  // namespace pmsim
