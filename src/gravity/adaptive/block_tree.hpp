// The sparse meshes of adaptive gravity: an octree of blocks, each of 8^3 cells.
//
// Bodies are in Morton order, so those of any octant are consecutive. An octant is either a leaf,
// whose bodies are on its block's level, or a block of the next level. Each species has a tree of
// its own, on the same lattice. A pair gets from the meshes the levels that both its bodies reach,
// and the rest directly. Blocks are numbered level by level, but in no fixed order within one, so
// no sum may follow their numbers.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "gravity/adaptive/kernel_split.hpp"

namespace pmsim::adaptive {

/// A double holds no more halvings of the outermost block.
inline constexpr int maxDepth = 50;
inline constexpr int noBlock = -1;

/// Bodies of one species share a softening, and either all have mass or none has.
inline constexpr int maxSpecies = 2 * particleTypeCount;

struct Species {
    int count = 0;
    int sources = 0;  ///< These have mass, and come first.
    SofteningKernel kernel{};
    std::array<float, maxSpecies> softening{};
};

/// A place as the sum of two floats. The difference of two is good to single precision, wherever
/// they are.
struct SplitPoint {
    Vec3f high;
    Vec3f low;

    /// With a `bias` of the box's side, a move to an image changes `high` without rounding.
    PMSIM_HD static SplitPoint of(const Vec3d& point, float bias = 0) {
        const Vec3f offset{bias, bias, bias};
        const Vec3f high = (point.as<float>() + offset) - offset;
        return {high, (point - high.as<double>()).as<float>()};
    }

    [[nodiscard]] PMSIM_HD Vec3d whole() const { return high.as<double>() + low.as<double>(); }
    [[nodiscard]] PMSIM_HD Vec3f from(const SplitPoint& origin) const {
        return (high - origin.high) + (low - origin.low);
    }
};

struct alignas(16) LowPart {
    Vec3f position;
    std::uint32_t tag;  ///< A body's species until it is sorted, and then its former place.
};

struct SortedBodies {
    /// SIMD may load this many past the last.
    static constexpr int padding = 16;

    PointMass<float>* high;
    LowPart* low;

    [[nodiscard]] PMSIM_HD SplitPoint placeOf(std::uint32_t i) const {
        return {PointMass<float>(high[i]).position, LowPart(low[i]).position};
    }
};

/// The cube of the outermost block. Its side is a power of two, and 1 if it is periodic.
struct Lattice {
    Vec3d origin;  ///< A whole number of the finest steps.
    double side;
    double stepsPerLength;  ///< 2^maxDepth to the side.
    bool periodic;

    [[nodiscard]] PMSIM_HD Vec3<std::int64_t> stepsTo(const SplitPoint& point) const {
        constexpr auto last = static_cast<double>((std::int64_t{1} << maxDepth) - 1);
        const Vec3d x = point.whole();
        Vec3<std::int64_t> steps{};
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double count =
                std::floor(x[axis] * stepsPerLength) - origin[axis] * stepsPerLength;
            steps[axis] = static_cast<std::int64_t>(-larger(-larger(count, 0.0), -last));
        }
        return steps;
    }

    [[nodiscard]] PMSIM_HD double cellOf(int level) const {
        return side / static_cast<double>(std::int64_t{blockCells} << level);
    }
};

PMSIM_HD Int3 cornerOfOctant(int octant) {
    return {octant >> 2, octant >> 1 & 1, octant & 1};
}

PMSIM_HD int octantAt(const Int3& corner) {
    return (corner.x & 1) << 2 | (corner.y & 1) << 1 | (corner.z & 1);
}

/// A block or an octant, and the 26 around it.
inline constexpr int directions = 27;
inline constexpr int ownDirection = directions / 2;

PMSIM_HD Int3 stepIn(int direction) {
    return {direction / 9 - 1, direction / 3 % 3 - 1, direction % 3 - 1};
}

PMSIM_HD int directionOf(const Int3& step) {
    return ownDirection + step.x * 9 + step.y * 3 + step.z;
}

struct BodyRange {
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    [[nodiscard]] PMSIM_HD std::uint32_t count() const { return end - first; }
};

struct Block {
    std::array<std::uint32_t, 9> start;  ///< Of each octant's bodies, and the end of the last.
    std::array<int, 8> child;
    int parent;
    int octant;  ///< Of the parent.
    int level;
    int species;
    int children;
    int gravitySlot;  ///< Only a block of the outermost level, or with children, has one.
    /// A bit for each species of source that has blocks around this one, and for each that has
    /// leaves around it on the parent's level.
    int blocksAround;
    int leavesAround;
    int nextWithLeavesAround;  ///< The nearest such ancestor.
    float cellsPerLength;
    float selfDepth;  ///< What this and the coarser levels give a unit mass at its own place.
    Vec3<std::int64_t> place;  ///< In blocks of its level, from the lattice's origin.
    SplitPoint corner;

    /// Where a point is, in cells from the corner of an octant.
    [[nodiscard]] PMSIM_HD Vec3f cellsTo(const SplitPoint& point, int which = 0) const {
        return point.from(corner) * cellsPerLength -
               (cornerOfOctant(which) * octantCells).as<float>();
    }

    [[nodiscard]] PMSIM_HD BodyRange bodiesOf(int which) const {
        return {start[which], start[which + 1]};
    }
    [[nodiscard]] PMSIM_HD BodyRange bodiesOfLeaf(int which) const {
        return child[which] == noBlock ? bodiesOf(which) : BodyRange{};
    }
};

struct Octant {
    int block;
    int octant;
};

/// Consecutive bodies of one leaf, whose pairs are summed together.
struct TargetGroup {
    Octant leaf;
    BodyRange bodies;
};

struct BlockTree {
    Lattice lattice;
    Species species;
    SortedBodies bodies;
    Block* blocks;    ///< The roots come first, in the order of their species.
    int* neighbours;  ///< [block][source species][direction]
    TargetGroup* groups;

    [[nodiscard]] PMSIM_HD int& neighbour(int block, int source, int direction) const {
        return neighbours[(std::int64_t{block} * species.sources + source) * directions +
                          direction];
    }

    /// In the tree of the species `source`: the octant `step` from this one. Its
    /// block may not exist.
    [[nodiscard]] PMSIM_HD Octant beside(const Octant& own, const Int3& step, int source) const {
        const Int3 at = cornerOfOctant(own.octant) + step;
        const int direction = directionOf({at.x >> 1, at.y >> 1, at.z >> 1});
        return {neighbour(own.block, source, direction), octantAt(at)};
    }

    [[nodiscard]] PMSIM_HD int childAt(const Octant& at) const {
        return at.block == noBlock ? noBlock : blocks[at.block].child[at.octant];
    }

    /// Of a pair of two species, in the cells of a block.
    [[nodiscard]] PMSIM_HD float softeningSquared(const Block& block, int source) const {
        return pairSofteningSquared(square(species.softening[block.species] * block.cellsPerLength),
                                    square(species.softening[source] * block.cellsPerLength));
    }

    /// The part of that which the meshes carry. A spline is left to the pairs.
    [[nodiscard]] PMSIM_HD float meshSofteningSquared(const Block& block, int source) const {
        return species.kernel == SofteningKernel::Plummer ? softeningSquared(block, source) : 0;
    }

    /// Of the Gaussian of this `rate`, between a block and a species.
    [[nodiscard]] PMSIM_HD float weightOf(double rate, const Block& block, int source) const {
        return static_cast<float>(weightPerRate * rate) *
               std::exp(static_cast<float>(-rate * rate) * meshSofteningSquared(block, source));
    }
};

}  // namespace pmsim::adaptive
