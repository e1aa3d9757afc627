// Arrays of numbers in binary files, in either byte order and at any width.
#pragma once

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/host_array.hpp"
#include "io/file.hpp"
#include "io/parallel_blocks.hpp"

namespace pmsim {

static_assert(std::endian::native == std::endian::little);

/// Conversions go through a buffer of this many numbers, which stays in the cache.
inline constexpr std::size_t numbersPerBlock = 1 << 16;

/// A thread reads a few huge pages at a time, so that none waits for another's page faults.
inline constexpr std::size_t numbersPerTask = 1 << 21;

template <class T>
T swappedIf(bool swap, T value) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return swap ? std::bit_cast<T>(boost::endian::endian_reverse(std::bit_cast<Word>(value)))
                : value;
}

/// The components of `count` vectors from `first` on.
template <class Vectors>
auto componentsOf(Vectors& vectors, std::size_t first, std::size_t count) {
    return std::span(count > 0 ? &vectors[first].x : nullptr, 3 * count);
}

/// Fills `values` from numbers of type `Stored` at `offset`.
template <class Stored, class T>
void readNumbers(const InputFile& file, std::uint64_t offset, bool swap, std::span<T> values) {
    forEachBlockInParallel<Stored>(
        values.size(), numbersPerTask,
        [&](std::size_t first, std::size_t count, HostArray<Stored>& buffer) {
            if (std::is_same_v<Stored, T> && !swap) {
                file.read(offset + first * sizeof(Stored), values.subspan(first, count));
                return;
            }
            for (std::size_t done = first; done < first + count; done += buffer.size()) {
                buffer.resize(std::min(numbersPerBlock, first + count - done));
                file.read(offset + done * sizeof(Stored), std::span(buffer));
                std::ranges::transform(buffer, &values[done], [swap](Stored number) {
                    return static_cast<T>(swappedIf(swap, number));
                });
            }
        });
}

/// Writes `values` as little-endian numbers of type `Stored`.
template <class Stored, class T>
void writeNumbers(OutputFile& file, std::span<const T> values) {
    if constexpr (std::is_same_v<Stored, T>) {
        file.write(values);
    } else {
        HostArray<Stored> buffer(std::min(values.size(), numbersPerBlock));
        for (std::size_t done = 0; done < values.size(); done += buffer.size()) {
            const auto block = values.subspan(done, std::min(buffer.size(), values.size() - done));
            std::ranges::transform(block, buffer.begin(),
                                   [](T number) { return static_cast<Stored>(number); });
            file.write(std::span(buffer).first(block.size()));
        }
    }
}

}  // namespace pmsim
