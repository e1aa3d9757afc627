#pragma once

#include <vector>

#include "core/ranks.hpp"
#include "physics/mesh.hpp"

namespace pmsim {

/// How the planes of x are shared out among the ranks, each of which has at least one.
class Slabs {
public:
    /// The farthest that a cloud reaches beyond a particle's plane, with a stencil or a shift.
    static constexpr int reach = 3;

    /// Planes as they are stored here, in the order of the ranks at the other end.
    struct Planes {
        std::vector<int> places;
        Ranks::Routes routes;
    };

    Slabs(int planes, const Ranks& ranks);

    [[nodiscard]] const Ranks& ranks() const { return ranks_; }
    [[nodiscard]] IndexRange own() const { return ranks_.ownShareOf(planes_); }

    /// On either side.
    [[nodiscard]] int ghostPlanes() const { return ghostPlanes_; }

    /// How many planes a particle may be outside its rank's slab.
    [[nodiscard]] int mostOverhang() const { return ghostPlanes_ - reach; }

    [[nodiscard]] Int3 ownPartOf(const Int3& cells) const {
        return {static_cast<int>(own().count), cells.y, cells.z};
    }
    [[nodiscard]] MeshGeometry cut(MeshGeometry whole) const;

    /// This rank's ghosts up to `depth`, and those of its own planes that others have as such.
    [[nodiscard]] Planes ghosts(int depth) const;
    [[nodiscard]] Planes originals(int depth) const;

private:
    /// Counted from the first plane that `rank` owns.
    [[nodiscard]] std::vector<int> ghostOffsetsOf(int rank, int depth) const;
    [[nodiscard]] int planeAt(int rank, int offset) const;

    int planes_;
    Ranks ranks_;
    int ghostPlanes_;
};

}  // namespace pmsim
