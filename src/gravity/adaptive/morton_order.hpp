// The kernels that put bodies in the order of a BlockTree.
#pragma once

#include <cstdint>
#include <limits>

#include "gravity/adaptive/block_tree.hpp"

namespace pmsim::adaptive {

/// What the solver is told of a body, in the lattice's units. No mass is above 1.
struct Body {
    Vec3d position;
    float mass;
    int species;
};

/// One read fetches all of it.
struct alignas(32) StagedBody {
    PointMass<float> high;
    LowPart low;
};

struct Bounds {
    static constexpr double infinity = std::numeric_limits<double>::infinity();

    Vec3d low{infinity, infinity, infinity};
    Vec3d high{-infinity, -infinity, -infinity};
    Vec3d first{};  ///< Where body 0 is, which is most likely amid the rest.

    PMSIM_HD Bounds& operator+=(const Bounds& other) {
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = -larger(-low[axis], -other.low[axis]);
            high[axis] = larger(high[axis], other.high[axis]);
        }
        first += other.first;
        return *this;
    }
};

/// Stages body i, and returns its bounds, which are infinite if it is not at a finite place.
template <class BodyAt>
struct StageBody {
    BodyAt bodyAt;
    float bias;
    StagedBody* staged;

    PMSIM_HD Bounds operator()(std::int64_t i) const {
        const Body body = bodyAt(i);
        const SplitPoint place = SplitPoint::of(body.position, bias);
        staged[i] = {{place.high, body.mass},
                     {place.low, static_cast<std::uint32_t>(body.species)}};
        const Vec3d x = place.whole();
        return {x, dot(x, x) < Bounds::infinity ? x : Bounds{}.low, i == 0 ? x : Vec3d{}};
    }
};

/// Deeper trees are sorted several times, from the finest levels up.
inline constexpr int levelsPerKey = 20;

/// Puts two zeros between each two of the lowest 21 bits.
PMSIM_HD std::uint64_t spreadBits(std::uint64_t x) {
    x = (x | x << 32) & 0x001F00000000FFFF;
    x = (x | x << 16) & 0x001F0000FF0000FF;
    x = (x | x << 8) & 0x100F00F00F00F00F;
    x = (x | x << 4) & 0x10C30C30C30C30C3;
    return (x | x << 2) & 0x1249249249249249;
}

/// The octants that a place is in, on `levels` levels from `firstLevel` down.
PMSIM_HD std::uint64_t mortonKey(const Vec3<std::int64_t>& steps, int firstLevel, int levels) {
    const auto bitsOf = [&](std::int64_t x) {
        return spreadBits(x >> (maxDepth - firstLevel - levels) & ((1 << levels) - 1));
    };
    return bitsOf(steps.x) << 2 | bitsOf(steps.y) << 1 | bitsOf(steps.z);
}

/// A cube of the lattice that is hoped to hold all but a few far bodies. One key then does for a
/// deep tree: inside the core it starts at the core's level, and outside it at the root.
struct Core {
    static constexpr int zoneBits = 2;
    static constexpr int levels = levelsPerKey - 1;

    int level = 0;  ///< 0 if there is none.
    Vec3<std::int64_t> place{};

    [[nodiscard]] PMSIM_HD bool holds(int ownLevel, const Vec3<std::int64_t>& at) const {
        const int finer = ownLevel - level;
        return finer >= 0 && at.x >> finer == place.x && at.y >> finer == place.y &&
               at.z >> finer == place.z;
    }

    /// Above the levels is the zone: before the core in Morton order, in it, or after it.
    [[nodiscard]] PMSIM_HD std::uint64_t keyOf(const Vec3<std::int64_t>& steps) const {
        if (holds(maxDepth, steps))
            return std::uint64_t{1} << 3 * levels | mortonKey(steps, level, levels);
        const std::uint64_t key = mortonKey(steps, 0, levels);
        const bool isAfter =
            key > mortonKey(place * (std::int64_t{1} << (maxDepth - level)), 0, levels);
        return std::uint64_t{isAfter ? 2U : 0U} << 3 * levels | key;
    }
};

/// Above its `bits`, a key has the species.
struct MakeKey {
    const StagedBody* staged;
    Lattice lattice;
    Core core;
    int firstLevel;
    int bits;
    bool startsOrder;
    std::uint32_t* order;
    std::uint64_t* keys;

    PMSIM_HD void operator()(std::int64_t i) const {
        if (startsOrder) order[i] = static_cast<std::uint32_t>(i);
        const StagedBody body = staged[startsOrder ? i : order[i]];
        const Vec3<std::int64_t> steps = lattice.stepsTo({body.high.position, body.low.position});
        keys[i] = std::uint64_t{body.low.tag} << bits |
                  (core.level > 0 ? core.keyOf(steps) : mortonKey(steps, firstLevel, bits / 3));
    }
};

struct GatherBody {
    const StagedBody* staged;
    const std::uint32_t* order;
    SortedBodies sorted;

    PMSIM_HD void operator()(std::int64_t i) const {
        const StagedBody body = staged[order[i]];
        sorted.high[i] = body.high;
        sorted.low[i] = {body.low.position, order[i]};
    }
};

}  // namespace pmsim::adaptive
