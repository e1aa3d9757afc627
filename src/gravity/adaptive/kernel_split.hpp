// How gravity is split between levels of meshes and pairs. Lengths are in the cells of one level.
//
// 1 / s is the integral of 2 / sqrt(pi) exp(-t^2 s^2) over the rate t. By the trapezoid rule in
// log t, at two rates to the octave, that is a sum of Gaussians, good to 1e-6. A level carries two
// of them, and its parent the next two. What a level and all coarser ones leave over dies out
// within `pairReach`. For Plummer's kernel, s^2 is r^2 plus the squared softening.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "physics/softening.hpp"

namespace pmsim::adaptive {

inline constexpr int octantCells = 4;
inline constexpr int blockCells = 2 * octantCells;
inline constexpr float pairReach = octantCells;

/// Nodes are at the corners of cells, and a cloud reaches one beyond each face. So node i of a
/// block or an octant is i - 1 cells from its corner.
inline constexpr int octantNodes = octantCells + 3;
inline constexpr int blockNodes = blockCells + 3;
inline constexpr int nodesInBlock = blockNodes * blockNodes * blockNodes;

/// A steeper Gaussian would alias more, and a flatter one leave more beyond the pairs' reach.
inline constexpr double steepRate = 0.465;
inline constexpr double flatRate = steepRate / std::numbers::sqrt2;
inline constexpr double weightPerRate = std::numbers::ln2 * std::numbers::inv_sqrtpi;

/// What undoes the smoothing of two cubic clouds with the least squared error from aliases: the
/// influence function of Hockney and Eastwood (1988), in one dimension.
template <class Real>
PMSIM_HD Real influenceAt(Real k) {
    const Real sine = std::sin(k / 2);
    const Real s = sine * sine;
    const Real withAliases = 1 - s * (Real{4} / 3 - s * (Real{2} / 5 - s * (Real{4} / 315)));
    return k == 0 ? 1 : square(square(square(2 * sine / k)) / withAliases);
}

/// A sum of Gaussians along one axis, and its derivative.
template <class Number>
struct Smoothed {
    Number value;
    Number slope;
};

/// What takes mass at the nodes to a Gaussian's coefficients there, along one axis. Tap n is for a
/// target n nodes above the source.
template <int Reach>
struct Taps {
    static constexpr int reach = Reach;

    std::array<Smoothed<float>, Reach + 1> tap;

    [[nodiscard]] PMSIM_HD Smoothed<float> at(int offset) const {
        if (offset < -Reach || offset > Reach) return {};
        if (offset >= 0) return tap[offset];
        return {tap[-offset].value, -tap[-offset].slope};
    }

    /// `source(n)` is the value n nodes above the target.
    template <class Source>
    [[nodiscard]] PMSIM_HD Smoothed<float> operator()(const Source& source) const {
        Smoothed<float> sum{tap[0].value * source(0), 0};
        PMSIM_UNROLL
        for (int n = 1; n <= Reach; ++n) {
            sum.value = mulAdd(tap[n].value, source(-n) + source(n), sum.value);
            sum.slope = mulAdd(tap[n].slope, source(-n) - source(n), sum.slope);
        }
        return sum;
    }
};

/// Beyond their reach, the taps are under 1e-3 of the largest.
struct LevelTaps {
    Taps<5> steep;
    Taps<7> flat;

    static LevelTaps make();
};

/// The nodes along one axis whose mass a block feels. The block's own start at `windowMargin`.
inline constexpr int windowMargin = decltype(LevelTaps::flat)::reach;
inline constexpr int nodesInWindow = blockNodes + 2 * windowMargin;

/// One of the Gaussians of a root in open space, which has all that are flatter than its own two.
struct OutermostTerm {
    float rateSquared;
    float weight;
    Taps<blockNodes - 1> taps;
};

std::vector<OutermostTerm> outermostTerms();

/// The pull of a level and all coarser ones within the pairs' reach, as polynomials in s^2.
struct MeshPull {
    static constexpr int degree = 4;

    std::array<Pull<float>, degree + 1> coefficient;  ///< From the highest power down.

    static MeshPull make();

    template <class Number>
    [[nodiscard]] PMSIM_HD Pull<Number> operator()(const Number& sSquared) const {
        Pull<Number> sum{everywhere(coefficient[0].strength, sSquared),
                         everywhere(coefficient[0].depth, sSquared)};
        PMSIM_UNROLL
        for (int n = 1; n <= degree; ++n) {
            sum = {mulAdd(sum.strength, sSquared, everywhere(coefficient[n].strength, sSquared)),
                   mulAdd(sum.depth, sSquared, everywhere(coefficient[n].depth, sSquared))};
        }
        return sum;
    }
};

}  // namespace pmsim::adaptive
