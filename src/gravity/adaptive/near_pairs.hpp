// What the meshes leave over: the pairs within four cells, on the coarser of their two levels.
//
// So a leaf meets all bodies in the octants around it. On each coarser level it meets those in the
// leaves around its ancestor. Positions are taken from one of the targets, which keeps single
// precision for a clump however small beside the cells.
#pragma once

#include <cstdint>

#include "gravity/adaptive/block_tree.hpp"
#include "gravity/gravity_sums.hpp"

namespace pmsim::adaptive {

/// What a target has gathered from some sources.
template <class Number>
struct NearSum {
    Vec3<Number> acceleration;
    Number depth;
    Number massHere;  ///< Its own, and that of any twin at the very same place. They add no depth.
};

/// The force between two species on one level, with lengths in its cells.
template <SofteningKernel Kernel>
struct NearLaw {
    /// Keeps the pull at no distance finite, so that it vanishes with the offset.
    static constexpr float leastSoftening = 1e-12F;

    float addedSquared;  ///< To the squared distance.
    float supportSquared;
    float inverseSupport;
    float hereWithin;  ///< Negative unless the targets are among these sources.

    PMSIM_HD static NearLaw of(float softeningSquared, bool amongSources) {
        const float softened = larger(softeningSquared, square(leastSoftening));
        const float added = Kernel == SofteningKernel::Plummer ? softened : square(leastSoftening);
        const float supportSquared = softened * static_cast<float>(square(splineSupport));
        return {added, supportSquared, inverseSqrt(supportSquared), amongSources ? added : -1};
    }

    /// Of the distance, squared.
    [[nodiscard]] PMSIM_HD float reachSquared() const { return square(pairReach) - addedSquared; }

    /// Of the distance, squared, within which a source may be softened or be the target itself.
    [[nodiscard]] PMSIM_HD float closeSquared() const {
        return Kernel == SofteningKernel::Spline ? supportSquared : 0x1p-20F * (1 + addedSquared);
    }

    template <bool MayBeClose, class Number>
    [[nodiscard]] PMSIM_HD Pull<Number> pull(const Number& sSquared, const MeshPull& meshes) const {
        const Pull<Number> carried = meshes(sSquared);
        const Pull<Number> newton = inverseSquarePull(sSquared);
        if constexpr (Kernel == SofteningKernel::Spline && MayBeClose) {
            const Pull<Number> spline = splinePull(sSquared, newton, inverseSupport);
            return {spline.strength - carried.strength, spline.depth - carried.depth};
        } else {
            return {mulAdd(newton.depth * newton.depth, newton.depth, -carried.strength),
                    newton.depth - carried.depth};
        }
    }

    template <bool WithPotential, bool MayBeClose, class Number>
    PMSIM_HD void add(const Vec3<Number>& target, const PointMass<Number>& source,
                      const MeshPull& meshes, NearSum<Number>& sum) const {
        const Vec3<Number> d = source.position - target;
        const Number sSquared = squaredLengthPlus(d, everywhere(addedSquared, d.x));
        const Pull<Number> rest = pull<MayBeClose>(sSquared, meshes);
        const Number nothing = everywhere(0.0F, d.x);
        const Number strength =
            whereLess(sSquared, square(pairReach), rest.strength * source.mass, nothing);
        sum.acceleration = {mulAdd(strength, d.x, sum.acceleration.x),
                            mulAdd(strength, d.y, sum.acceleration.y),
                            mulAdd(strength, d.z, sum.acceleration.z)};
        if constexpr (WithPotential) {
            Number depth = whereLess(sSquared, square(pairReach), rest.depth, nothing);
            if constexpr (MayBeClose) {
                const Number beyond = sSquared - everywhere(hereWithin, d.x);
                depth = wherePositive(beyond, depth);
                sum.massHere = sum.massHere + (source.mass - wherePositive(beyond, source.mass));
            }
            sum.depth = mulAdd(depth, source.mass, sum.depth);
        }
    }
};

/// From one level's cells to the lattice's units.
PMSIM_HD void addInLatticeUnits(const NearSum<float>& inCells, float cellsPerLength,
                                NearSum<float>& total) {
    total.acceleration += inCells.acceleration * square(cellsPerLength);
    total.depth += inCells.depth * cellsPerLength;
    total.massHere += inCells.massHere;
}

/// The bounds of some targets.
template <class Number>
struct TargetBox {
    Vec3<Number> centre;
    Vec3<Number> half;

    PMSIM_HD static TargetBox between(const Vec3f& low, const Vec3f& high) {
        return {(low + high) * 0.5F, (high - low) * 0.5F};
    }

    [[nodiscard]] PMSIM_HD TargetBox operator*(float factor) const {
        return {centre * factor, half * factor};
    }

    [[nodiscard]] PMSIM_HD Number squaredGapTo(const Vec3<Number>& point) const {
        const Vec3<Number> d = point - centre;
        const Number nothing = everywhere(0.0F, d.x);
        return squaredLengthPlus(Vec3<Number>{larger(magnitude(d.x) - half.x, nothing),
                                              larger(magnitude(d.y) - half.y, nothing),
                                              larger(magnitude(d.z) - half.z, nothing)},
                                 nothing);
    }
};

/// Sources in one octant, and the point to measure them from, which in a box may be an image.
struct SourceRun {
    BodyRange bodies;
    Vec3f originHigh;
};

/// The octants around a group of targets on one level.
struct Surroundings {
    Octant centre;
    bool isOwnLevel;
};

struct NearPairs {
    BlockTree tree;
    MeshPull meshPull;
    const Gravity* fromMeshes;
    float accelerationUnit;
    float potentialUnit;
    GravitySums<float> sums;

    [[nodiscard]] PMSIM_HD SplitPoint originOf(const TargetGroup& group) const {
        return tree.bodies.placeOf(group.bodies.first + group.bodies.count() / 2);
    }

    /// Calls `meet(surroundings, species, law)` for each level and species that may be in reach.
    template <SofteningKernel Kernel, class Meet>
    PMSIM_HD void forEachSurroundings(const TargetGroup& group, const Meet& meet) const {
        const Block& own = tree.blocks[group.leaf.block];
        Surroundings around{group.leaf, true};
        int present = own.blocksAround;
        int next = own.leavesAround > 0 ? group.leaf.block : own.nextWithLeavesAround;
        while (true) {
            for (int source = 0; present >> source != 0; ++source) {
                if ((present >> source & 1) == 0) continue;
                const auto law = NearLaw<Kernel>::of(
                    tree.softeningSquared(tree.blocks[around.centre.block], source),
                    around.isOwnLevel && source == own.species);
                if (law.reachSquared() > 0) meet(around, source, law);
            }
            if (next == noBlock) return;
            const Block& inner = tree.blocks[next];
            around = {{inner.parent, inner.octant}, false};
            present = inner.leavesAround;
            next = inner.nextWithLeavesAround;
        }
    }

    /// None if they are out of reach of the targets, whose `box` is in cells from `origin`.
    [[nodiscard]] PMSIM_HD SourceRun sourcesIn(const Surroundings& around, int source,
                                               int direction, const SplitPoint& origin,
                                               TargetBox<float> box, float reachSquared) const {
        const Int3 step = stepIn(direction);
        const Octant there = tree.beside(around.centre, step, source);
        const Block& block = tree.blocks[around.centre.block];
        const Vec3f halfOctant = Vec3f{1, 1, 1} * (octantCells / 2.0F);
        const Vec3f middle = (step * octantCells).as<float>() + halfOctant -
                             block.cellsTo(origin, around.centre.octant);
        box.half += halfOctant;
        if (there.block == noBlock || box.squaredGapTo(middle) >= reachSquared) return {};

        const Block& other = tree.blocks[there.block];
        SourceRun run{
            around.isOwnLevel ? other.bodiesOf(there.octant) : other.bodiesOfLeaf(there.octant),
            origin.high};
        if (!tree.lattice.periodic) return run;
        const Int3 at = cornerOfOctant(around.centre.octant) + step;
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t image = (block.place[axis] + (at[axis] >> 1)) >> block.level;
            run.originHigh[axis] -= static_cast<float>(static_cast<int>(image));
        }
        return run;
    }

    /// Adds the pairs of body i of a group to its gravity from the meshes, and hands that over.
    template <SofteningKernel Kernel, bool WithPotential>
    PMSIM_HD void finish(const TargetGroup& group, std::uint32_t i,
                         const NearSum<float>& near) const {
        Gravity gravity = fromMeshes[i];
        gravity += {near.acceleration, -near.depth};
        if (const float twins = near.massHere - tree.bodies.high[i].mass;
            WithPotential && twins > 0) {
            const Block& block = tree.blocks[group.leaf.block];
            const auto law = NearLaw<Kernel>::of(tree.softeningSquared(block, block.species), true);
            gravity.potential -= twins * law.template pull<true>(law.addedSquared, meshPull).depth *
                                 block.cellsPerLength;
        }
        const float potential = gravity.potential * potentialUnit;
        sums.add(tree.bodies.low[i].tag, {gravity.acceleration * accelerationUnit, potential},
                 double{potential} / 2);
    }
};

}  // namespace pmsim::adaptive
