#include "gravity/adaptive/heavy_bodies.hpp"

#include <algorithm>

#include "particles/mass_range.hpp"

namespace pmsim::adaptive {

HeavyBodies HeavyBodies::of(const Snapshot& start) {
    if (start.box) return {};
    const MassRange masses = massRangeOf(start);
    std::vector<std::size_t> indices = heaviestAbove(10 * masses.mean(), most + 1, start);
    if (indices.size() > most) indices = heaviestAbove(masses.total / 100, most, start);
    HeavyBodies heavy{static_cast<int>(indices.size())};
    std::ranges::copy(indices, heavy.index.begin());
    return heavy;
}

}  // namespace pmsim::adaptive
