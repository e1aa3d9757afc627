#include "cpu/particles/key_sorter.hpp"

#include <omp.h>

#include <utility>
#include <vector>

#include "core/vec3.hpp"
#include "cpu/parallel_for.hpp"

namespace pmsim::cpu {

/// A radix sort from the lowest digit up. Each thread counts and moves its own stretch.
void KeySorter::sort(KeyedOrder& items, std::int64_t count, int bits) {
    constexpr int widestDigit = 11;
    const int digitBits = divideRoundingUp(bits, divideRoundingUp(bits, widestDigit));
    const std::size_t digits = std::size_t{1} << digitBits;
    const int stretches = count > 1 << 15 ? omp_get_max_threads() : 1;
    for (int shift = 0; shift < bits; shift += digitBits) {
        std::vector<std::uint32_t> places(stretches * digits);
        const auto forEachItem = [&](const auto& action) {
            parallelFor(stretches, stretches > 1, [&](std::int64_t stretch) {
                std::uint32_t* const own = &places[stretch * digits];
                const std::uint64_t* const keys = items.keys[0];
                const std::int64_t end = count * (stretch + 1) / stretches;
                const std::uint64_t mask = digits - 1;
                const int low = shift;
                for (std::int64_t i = count * stretch / stretches; i < end; ++i)
                    action(i, own[keys[i] >> low & mask]++);
            });
        };
        forEachItem([](std::int64_t /*i*/, std::uint32_t /*place*/) {});
        std::uint32_t next = 0;
        for (std::size_t digit = 0; digit < digits; ++digit) {
            for (int stretch = 0; stretch < stretches; ++stretch)
                next += std::exchange(places[stretch * digits + digit], next);
        }
        forEachItem([items](std::int64_t i, std::uint32_t place) {
            items.keys[1][place] = items.keys[0][i];
            items.order[1][place] = items.order[0][i];
        });
        std::swap(items.keys[0], items.keys[1]);
        std::swap(items.order[0], items.order[1]);
    }
}

}  // namespace pmsim::cpu
