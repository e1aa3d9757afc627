// Mass is deposited in fixed point, as a whole number of quanta. Integer sums do not depend on
// the order of their terms, which is what makes a run reproducible to the bit.
#pragma once

#include <atomic>
#include <cmath>

#include "core/host_device.hpp"

namespace pmsim {

/// The type that CUDA's 64-bit atomics take.
using Quanta = unsigned long long;  // NOLINT(google-runtime-int)

/// A particle of fewer quanta has shares that fit in 31 bits, and may use the fast paths.
inline constexpr float narrowQuantaLimit = 0x1p31F;

/// Rounds a node's share of a particle. Every width of integer gives the same number.
template <class Integer>
PMSIM_HD Integer roundToQuanta(float share) {
    return static_cast<Integer>(std::rint(share));
}

PMSIM_HD void addAtomically(Quanta& cell, Quanta amount) {
#ifdef __CUDA_ARCH__
    atomicAdd(&cell, amount);
#else
    std::atomic_ref(cell).fetch_add(amount, std::memory_order_relaxed);
#endif
}

}  // namespace pmsim
