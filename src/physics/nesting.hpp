// How a patch, a finer mesh with cells half as wide, is joined to its parent.
#pragma once

#include <algorithm>

#include "core/arithmetic.hpp"
#include "physics/assignment.hpp"

namespace pmsim {

/// A patch holds no particle this near a face. So clouds, stencils and transfers stay inside it,
/// and its periodic images are beyond the range of its kernel.
inline constexpr int patchGuardCells = 4;
inline constexpr int taperCells = 8;

/// The weight w of a patch's node, which rises smoothly from 0 at the guard cells to 1. The patch
/// adds w_i w_j times its force between two nodes, which is still equal and opposite.
PMSIM_HD float taperAt(const Int3& node, const Int3& cells) {
    const auto along = [](int index, int count) {
        const int depth = std::min(index, count - 1 - index) - patchGuardCells;
        const float u = clamped(static_cast<float>(depth) * (1.0F / taperCells), 0, 1);
        return u * u * (3 - 2 * u);
    };
    return along(node.x, cells.x) * along(node.y, cells.y) * along(node.z, cells.z);
}

/// A nested Green's function makes up this share of the stencil's shortfall along each axis, which
/// leaves the force unbiased on average over directions.
template <class Stencil>
inline constexpr float shortfallMadeUp = (2.0F * Stencil::reach + 1) / (2 * Stencil::reach + 3);

/// By how much that deepens the potential at a node, given it as a function of the offset.
template <class Stencil, class Potential>
PMSIM_HD float madeUpPotential(const Potential& phi) {
    return shortfallMadeUp<Stencil> *
           (Stencil::shortfall([&](int n) { return phi(Int3{n, 0, 0}); }) +
            Stencil::shortfall([&](int n) { return phi(Int3{0, n, 0}); }) +
            Stencil::shortfall([&](int n) { return phi(Int3{0, 0, n}); }));
}

/// An assignment scheme is a B-spline, which is a binomial sum of the same at half the width. So
/// mass passed up to the parent, and gravity passed down from it, are just what a particle would
/// have given and felt there. Coarse nodes are counted from the patch's corner.
template <class Scheme>
struct TwoScale {
    static constexpr int support = Scheme::support + 1;

    /// In fine cells, how far a patch lies beyond the corner of a coarse one.
    static constexpr double shift = Scheme::support % 2 == 0 ? 0.5 : 0;

    /// The fine nodes that make up a coarse one.
    PMSIM_HD static Cloud<TwoScale> childrenOf(const Int3& coarse) {
        const auto along = [](int index) {
            AxisCloud<support> cloud{2 * index - Scheme::support / 2, {}};
            unrolled<support>([&](auto k) { cloud.weight[k] = weightOf(k); });
            return cloud;
        };
        return {along(coarse.x), along(coarse.y), along(coarse.z)};
    }

    /// The coarse nodes that a fine one is part of.
    PMSIM_HD static Cloud<Cic> parentsOf(const Int3& fine) {
        const auto along = [](int index) -> AxisCloud<2> {
            const int place = index + Scheme::support / 2;
            const float lower = (place & 1) == 0 ? weightOf(2) : weightOf(3);
            return {(place >> 1) - 1, {lower, 1 - lower}};
        };
        return {along(fine.x), along(fine.y), along(fine.z)};
    }

private:
    PMSIM_HD static constexpr float weightOf(int k) {
        float weight = 2.0F / (1 << Scheme::support);
        for (int n = 0; n < k; ++n)
            weight = weight * static_cast<float>(Scheme::support - n) / static_cast<float>(n + 1);
        return weight;
    }
};

}  // namespace pmsim
