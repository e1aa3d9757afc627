#pragma once

#include <omp.h>

#include <atomic>
#include <cstddef>
#include <vector>

namespace pmsim::cpu {

/// Calls `body(item, thread)` for each item in [0, count), on `threads` threads. Each starts on its
/// own stretch of the items, and then helps the others. Handing items out in order would keep all
/// threads on neighbouring tiles, where they fight over the same cache lines.
template <class Body>
void shareOut(std::size_t count, std::size_t threads, const Body& body) {
    struct alignas(128) Stretch {
        std::atomic<std::size_t> next;
        std::size_t end = 0;
    };
    std::vector<Stretch> stretches(threads);
    for (std::size_t n = 0; n < threads; ++n) {
        stretches[n].next = count * n / threads;
        stretches[n].end = count * (n + 1) / threads;
    }
#pragma omp parallel num_threads(threads) if (count > 1)
    {
        const std::size_t thread = omp_get_thread_num();
        for (std::size_t n = 0; n < threads; ++n) {
            Stretch& stretch = stretches[(thread + n) % threads];
            for (std::size_t item = stretch.next++; item < stretch.end; item = stretch.next++)
                body(item, thread);
        }
    }
}

}  // namespace pmsim::cpu
