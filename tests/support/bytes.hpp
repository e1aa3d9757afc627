// For laying out binary files independently of pmsim's writers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace pmsim::test {

template <class T>
std::string bytesOf(const std::vector<T>& numbers, bool bigEndian = false) {
    std::string text;
    for (const T number : numbers) {
        auto raw = std::bit_cast<std::array<char, sizeof(T)>>(number);
        if (bigEndian) std::ranges::reverse(raw);
        text.append(raw.data(), raw.size());
    }
    return text;
}

inline std::string fortranRecord(const std::string& contents, bool bigEndian = false) {
    const std::string marker =
        bytesOf<std::uint32_t>({static_cast<std::uint32_t>(contents.size())}, bigEndian);
    return marker + contents + marker;
}

}  // namespace pmsim::test
