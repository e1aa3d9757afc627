#pragma once

#include <algorithm>
#include <cstdint>

namespace pmsim {

struct IndexRange {
    std::int64_t first = 0;
    std::int64_t count = 0;

    [[nodiscard]] std::int64_t end() const { return first + count; }
    [[nodiscard]] bool contains(std::int64_t index) const {
        return index >= first && index < end();
    }

    /// The part of `other` that lies in this range, counted from this one's start.
    [[nodiscard]] IndexRange partOf(const IndexRange& other) const {
        const auto inside = [&](std::int64_t index) { return std::clamp(index, first, end()); };
        return {inside(other.first) - first, inside(other.end()) - inside(other.first)};
    }
};

}  // namespace pmsim
