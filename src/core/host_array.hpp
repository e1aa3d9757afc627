#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace pmsim {

/// Allocates bulk data: aligned for SIMD, on huge pages when large, and left uninitialised, so
/// that each page is first touched by the thread that fills it.
template <class T>
struct BulkAllocator {
    using value_type = T;

    BulkAllocator() = default;
    template <class U>
    explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        void* memory = ::operator new(count * sizeof(T), alignment(count));
        // Only a hint: where huge pages are switched off, ordinary ones serve.
        if (isLarge(count)) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count)); }

    template <class U>
    void construct(U* element) {
        ::new (static_cast<void*>(element)) U;
    }

    bool operator==(const BulkAllocator&) const = default;

private:
    static constexpr std::size_t cacheLine = 64;
    static constexpr std::size_t hugePage = std::size_t{2} << 20;

    static bool isLarge(std::size_t count) { return count * sizeof(T) >= hugePage; }
    static std::align_val_t alignment(std::size_t count) {
        return std::align_val_t{isLarge(count) ? hugePage : cacheLine};
    }
};

/// A vector whose `resize(n)` leaves trivial elements uninitialised.
template <class T>
using HostArray = std::vector<T, BulkAllocator<T>>;

}  // namespace pmsim
