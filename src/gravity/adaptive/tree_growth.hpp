// Grows a BlockTree from its sorted bodies, a level at a time, with no help from the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/atomic.hpp"
#include "gravity/adaptive/morton_order.hpp"

namespace pmsim::adaptive {

struct TreeSize {
    int blocks;  ///< It may pass the room that there is, and growth then stops.
    int gravitySlots;
    int groups;
    int levels;
    int wantsLongerKeys;
    std::array<int, maxDepth + 2> firstOfLevel;
};

/// When an octant becomes a block.
struct Refinement {
    /// Threads take this many targets together, so fewer cost as much.
    static constexpr float fewestTargets = 8;
    /// From this many cells of softening on, finer levels have under 1e-5 of the force.
    static constexpr float smoothAbove = 5.5F;

    /// The most that a leaf's targets, times the sources in and around it, may come to.
    float mostPairs;
    std::array<int, maxSpecies> deepest;
    int sortedLevels;  ///< Outside the core.
    Core core{};
    int outermostLevel = 0;  ///< Every body is at least this deep.
    /// A few threads deposit and gather a leaf, so a fuller one is split even if that saves no
    /// pairs.
    float mostInLeaf = 4096;
};

/// The first index of `range` at which `isPast` holds, which it then does to the end.
template <class IsPast>
PMSIM_HD std::uint32_t firstWhere(BodyRange range, const IsPast& isPast) {
    // Three probes at once halve the number of waits for memory.
    while (range.first < range.end) {
        const std::uint32_t quarter = range.count() / 4;
        const std::uint32_t middle = range.first + range.count() / 2;
        BodyRange rest = range;
        PMSIM_UNROLL
        for (int n = 0; n < 3; ++n) {
            const std::uint32_t probe = middle + n * quarter - quarter;
            const bool past = isPast(probe);
            rest = {past ? rest.first : std::max(rest.first, probe + 1),
                    past ? std::min(rest.end, probe) : rest.end};
        }
        range = rest;
    }
    return range.first;
}

/// For a backend's `forEachInStages`. After one that plants the roots, each level has two stages,
/// with an item for each octant.
struct TreeGrowth {
    BlockTree tree;
    Refinement refinement;
    const std::uint64_t* keys;
    int speciesShift;  ///< Within a key.
    std::uint32_t bodyCount;
    int blockRoom;
    std::uint32_t groupSize;
    std::array<float, maxSpecies> rootSelfDepth;
    TreeSize* size;

    [[nodiscard]] PMSIM_HD std::int64_t itemsIn(int stage) const {
        if (stage == 0) return tree.species.count;
        const int level = (stage - 1) / 2;
        const bool divides = stage % 2 == 1;
        if (divides && size->blocks > blockRoom) return 0;
        return std::int64_t{8} * ((divides ? size->blocks : size->firstOfLevel[level + 1]) -
                                  size->firstOfLevel[level]);
    }

    PMSIM_HD void operator()(int stage, std::int64_t item) const {
        if (stage == 0) {
            plant(static_cast<int>(item));
            return;
        }
        const int level = (stage - 1) / 2;
        const Octant own{size->firstOfLevel[level] + static_cast<int>(item / 8),
                         static_cast<int>(item % 8)};
        if (stage % 2 == 0) {
            refine(own);
            return;
        }
        if (item == 0) {
            size->firstOfLevel[level + 1] = size->blocks;
            size->levels = level + 1;
        }
        divide(own);
        meetNeighbours(own);
    }

private:
    PMSIM_HD void plant(int species) const {
        const auto startOf = [&](std::uint64_t which) {
            return firstWhere({0, bodyCount},
                              [&](std::uint32_t i) { return keys[i] >> speciesShift >= which; });
        };
        Block root{};
        root.start[0] = startOf(species);
        root.start[8] = startOf(species + 1);
        root.parent = root.nextWithLeavesAround = noBlock;
        root.species = root.gravitySlot = species;
        root.cellsPerLength = static_cast<float>(1 / tree.lattice.cellOf(0));
        root.corner = SplitPoint::of(tree.lattice.origin);
        root.selfDepth = rootSelfDepth[species];
        tree.blocks[species] = root;
        if (species == 0) *size = {tree.species.count, tree.species.count, 0, 0, 0, {}};
    }

    PMSIM_HD void divide(const Octant& own) const {
        if (own.octant == 0) return;
        Block& block = tree.blocks[own.block];
        const int level = block.level;
        block.start[own.octant] =
            firstWhere({block.start[0], block.start[8]}, [&](std::uint32_t i) {
                const Vec3<std::int64_t> steps = tree.lattice.stepsTo(tree.bodies.placeOf(i));
                const auto halfOf = [&](std::int64_t x) {
                    return static_cast<int>(x >> (maxDepth - 1 - level) & 1);
                };
                return octantAt({halfOf(steps.x), halfOf(steps.y), halfOf(steps.z)}) >= own.octant;
            });
    }

    /// The block's eight items share the directions.
    PMSIM_HD void meetNeighbours(const Octant& own) const {
        Block& block = tree.blocks[own.block];
        const Octant inParent{block.parent, block.octant};
        int blocksAround = 0;
        int leavesAround = 0;
        for (int n = own.octant; n < directions * tree.species.sources; n += 8) {
            const int source = n / directions;
            const int direction = n % directions;
            int found = tree.lattice.periodic || direction == ownDirection ? source : noBlock;
            if (inParent.block != noBlock) {
                const Octant there = tree.beside(inParent, stepIn(direction), source);
                found = tree.childAt(there);
                if (there.block != noBlock &&
                    tree.blocks[there.block].bodiesOfLeaf(there.octant).count() > 0)
                    leavesAround |= 1 << source;
            }
            tree.neighbour(own.block, source, direction) = found;
            if (found != noBlock) blocksAround |= 1 << source;
        }
        setBits(block.blocksAround, blocksAround);
        setBits(block.leavesAround, leavesAround);
    }

    /// Those whose pull on the octant finer levels would change.
    [[nodiscard]] PMSIM_HD std::uint32_t sourcesAround(const Octant& own) const {
        const Block& block = tree.blocks[own.block];
        std::uint32_t count = 0;
        for (int source = 0; source < tree.species.sources; ++source) {
            if ((block.blocksAround >> source & 1) == 0 ||
                tree.meshSofteningSquared(block, source) >= square(Refinement::smoothAbove))
                continue;
            PMSIM_UNROLL
            for (int direction = 0; direction < directions; ++direction) {
                const Octant there = tree.beside(own, stepIn(direction), source);
                if (there.block != noBlock)
                    count += tree.blocks[there.block].bodiesOf(there.octant).count();
            }
        }
        return count;
    }

    PMSIM_HD void refine(const Octant& own) const {
        Block& block = tree.blocks[own.block];
        const BodyRange bodies = block.bodiesOf(own.octant);
        block.child[own.octant] = noBlock;
        if (bodies.count() == 0) return;
        const float targets = larger(static_cast<float>(bodies.count()), Refinement::fewestTargets);
        const bool mayRefine = block.level < refinement.deepest[block.species];
        const bool must =
            block.level < refinement.outermostLevel ||
            (mayRefine && targets * static_cast<float>(sourcesAround(own)) > refinement.mostPairs);
        const Core& core = refinement.core;
        const int sortedLevels =
            refinement.sortedLevels + (core.holds(block.level, block.place) ? core.level : 0);
        if (block.level + 1 < sortedLevels &&
            (must || (mayRefine && targets > refinement.mostInLeaf))) {
            addChild(own);
        } else if (must) {
            setBits(size->wantsLongerKeys, 1);  // This tree will not be used.
        } else {
            addGroups(own, bodies);
        }
    }

    PMSIM_HD void addChild(const Octant& own) const {
        Block& block = tree.blocks[own.block];
        const int index = fetchAdd(size->blocks, 1);
        if (fetchAdd(block.children, 1) == 0 && block.level > refinement.outermostLevel)
            block.gravitySlot = fetchAdd(size->gravitySlots, 1);
        if (index >= blockRoom) return;
        block.child[own.octant] = index;

        Block child{};
        child.start[0] = block.start[own.octant];
        child.start[8] = block.start[own.octant + 1];
        child.parent = own.block;
        child.octant = own.octant;
        child.level = block.level + 1;
        child.species = block.species;
        if (child.level == refinement.outermostLevel)
            child.gravitySlot = fetchAdd(size->gravitySlots, 1);
        child.nextWithLeavesAround =
            block.leavesAround > 0 ? own.block : block.nextWithLeavesAround;
        child.cellsPerLength = 2 * block.cellsPerLength;
        child.selfDepth = block.selfDepth +
                          child.cellsPerLength * (tree.weightOf(steepRate, child, child.species) +
                                                  tree.weightOf(flatRate, child, child.species));
        child.place = block.place * std::int64_t{2} + cornerOfOctant(own.octant).as<std::int64_t>();
        child.corner = SplitPoint::of(tree.lattice.origin +
                                      child.place.as<double>() *
                                          (blockCells * tree.lattice.cellOf(child.level)));
        tree.blocks[index] = child;
    }

    /// Threads take targets two at a time, so only the last group may have an odd count.
    PMSIM_HD void addGroups(const Octant& leaf, const BodyRange& bodies) const {
        const std::uint32_t count = divideRoundingUp(bodies.count(), groupSize);
        const std::uint32_t each = 2 * divideRoundingUp(bodies.count(), 2 * count);
        TargetGroup* groups = tree.groups + fetchAdd(size->groups, static_cast<int>(count));
        for (std::uint32_t n = 0; n < count; ++n) {
            const std::uint32_t first = bodies.first + n * each;
            groups[n] = {leaf, {first, std::min(first + each, bodies.end)}};
        }
    }
};

}  // namespace pmsim::adaptive
