#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>

#include "core/host_array.hpp"

namespace pmsim {

/// Cuts [0, count) into blocks, and calls `action(first, size, buffer)` for each on all threads.
/// `buffer` is the thread's own array of `Scratch`. Of several exceptions, the first block's is
/// thrown.
template <class Scratch, class Action>
void forEachBlockInParallel(std::size_t count, std::size_t blockSize, const Action& action) {
    std::atomic<std::size_t> firstFailed = count;
    std::exception_ptr error;
#pragma omp parallel if (count > blockSize)
    {
        HostArray<Scratch> buffer;
#pragma omp for schedule(dynamic)
        for (std::size_t first = 0; first < count; first += blockSize) {
            if (first > firstFailed) continue;
            try {
                action(first, std::min(blockSize, count - first), buffer);
            } catch (...) {
#pragma omp critical(pmsimFirstFailure)
                if (first < firstFailed) {
                    firstFailed = first;
                    error = std::current_exception();
                }
            }
        }
    }
    if (error) std::rethrow_exception(error);
}

}  // namespace pmsim
