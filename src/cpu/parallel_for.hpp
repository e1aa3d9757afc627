#pragma once

#include <cstdint>

namespace pmsim::cpu {

/// Calls `body(i)` for each i in [0, count), on all threads if it is `worthThreads`. OpenMP's own
/// `if` clause would still cost more than a whole step of a few bodies.
template <class Body>
void parallelFor(std::int64_t count, bool worthThreads, const Body& body) {
    if (!worthThreads) {
        for (std::int64_t i = 0; i < count; ++i) body(i);
        return;
    }
#pragma omp parallel for schedule(static) firstprivate(body)
    for (std::int64_t i = 0; i < count; ++i) body(i);
}

}  // namespace pmsim::cpu
