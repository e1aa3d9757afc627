#include "domain/slabs.hpp"

#include <algorithm>

namespace pmsim {

// More ghosts let particles migrate less often, but a thin slab cannot spare the memory.
Slabs::Slabs(int planes, const Ranks& ranks)
    : planes_(planes),
      ranks_(ranks),
      ghostPlanes_(ranks.alone() ? 0 : std::clamp(planes / ranks.count() / 8, reach + 1, 8)) {}

MeshGeometry Slabs::cut(MeshGeometry whole) const {
    if (ranks_.alone()) return whole;
    const auto owned = static_cast<int>(own().count);
    const int farthestOffset = -divideRoundingUp(planes_ - owned, 2);
    whole.cells.x = owned + 2 * ghostPlanes_;
    whole.slab = {.period = planes_,
                  .owned = owned,
                  .stored = whole.cells.x,
                  .farthest = planeAt(ranks_.rank(), farthestOffset),
                  .farthestOffset = farthestOffset};
    return whole;
}

Slabs::Planes Slabs::ghosts(int depth) const {
    Planes planes;
    const std::vector<int> offsets = ghostOffsetsOf(ranks_.rank(), depth);
    for (int owner = 0; owner < ranks_.count(); ++owner) {
        const std::int64_t before = std::ssize(planes.places);
        for (const int offset : offsets) {
            if (ranks_.shareOf(planes_, owner).contains(planeAt(ranks_.rank(), offset))) {
                planes.places.push_back(
                    wrapIndex(offset, static_cast<int>(own().count) + 2 * ghostPlanes_));
            }
        }
        planes.routes.push_back({before, std::ssize(planes.places) - before});
    }
    return planes;
}

Slabs::Planes Slabs::originals(int depth) const {
    Planes planes;
    for (int borrower = 0; borrower < ranks_.count(); ++borrower) {
        const std::int64_t before = std::ssize(planes.places);
        for (const int offset : ghostOffsetsOf(borrower, depth)) {
            if (const int plane = planeAt(borrower, offset); own().contains(plane))
                planes.places.push_back(plane - static_cast<int>(own().first));
        }
        planes.routes.push_back({before, std::ssize(planes.places) - before});
    }
    return planes;
}

std::vector<int> Slabs::ghostOffsetsOf(int rank, int depth) const {
    std::vector<int> offsets;
    for (int n = 0; n < depth; ++n) {
        offsets.push_back(-1 - n);
        offsets.push_back(static_cast<int>(ranks_.shareOf(planes_, rank).count) + n);
    }
    return offsets;
}

int Slabs::planeAt(int rank, int offset) const {
    return wrapIndex(static_cast<int>(ranks_.shareOf(planes_, rank).first) + offset, planes_);
}

}  // namespace pmsim
