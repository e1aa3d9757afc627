// Softened gravity between two bodies, with G = 1. `Number` is as in pair_force.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "core/particle_types.hpp"
#include "physics/pair_force.hpp"

namespace pmsim {

enum class SofteningKernel : std::uint8_t { Plummer, Spline };

inline constexpr NameTable<SofteningKernel, 2> softeningKernelNames{
    {{"plummer", SofteningKernel::Plummer}, {"spline", SofteningKernel::Spline}}};

/// The spline is Newtonian beyond this many of its lengths. It is then as deep as Plummer's kernel.
inline constexpr double splineSupport = 2.8;

/// Calls `action` with the kernel as a constant.
template <class Action>
void withKernel(SofteningKernel kernel, const Action& action) {
    using enum SofteningKernel;
    kernel == Spline ? action(std::integral_constant<SofteningKernel, Spline>{})
                     : action(std::integral_constant<SofteningKernel, Plummer>{});
}

using TypeCounts = std::array<std::uint64_t, particleTypeCount>;
using TypeLengths = std::array<std::optional<double>, particleTypeCount>;

/// A Plummer-equivalent length for each type of particle.
struct Softening {
    std::array<double, particleTypeCount> length{};
    SofteningKernel kernel = SofteningKernel::Plummer;

    static Softening of(double forAll, SofteningKernel kernel = SofteningKernel::Plummer) {
        Softening softening{.kernel = kernel};
        softening.length.fill(forAll);
        return softening;
    }

    /// A type that has no length, or no particles, takes that of the most numerous one that has
    /// both. Empty if there is none.
    static std::optional<Softening> from(const TypeLengths& lengths, const TypeCounts& counts) {
        std::optional<Softening> softening;
        std::uint64_t most = 0;
        for (int type = 0; type < particleTypeCount; ++type) {
            if (!lengths[type] || counts[type] <= most) continue;
            softening = of(lengths[type].value());
            most = counts[type];
        }
        for (int type = 0; softening && type < particleTypeCount; ++type) {
            if (counts[type] > 0)
                softening->length[type] = lengths[type].value_or(softening->length[type]);
        }
        return softening;
    }

    // NOLINTBEGIN(modernize-use-ranges): nvcc 12.0 rejects that.
    [[nodiscard]] double least() const { return *std::min_element(length.begin(), length.end()); }
    [[nodiscard]] double most() const { return *std::max_element(length.begin(), length.end()); }
    // NOLINTEND(modernize-use-ranges)
    [[nodiscard]] bool isUniform() const { return least() == most(); }
    [[nodiscard]] bool isOnePlummerLength() const {
        return isUniform() && (kernel == SofteningKernel::Plummer || most() == 0);
    }

    /// 0 if there is none.
    [[nodiscard]] double leastAboveZero() const {
        double found = most();
        for (const double own : length) found = own > 0 ? std::min(found, own) : found;
        return found;
    }

    bool operator==(const Softening&) const = default;
};

/// A pair is softened over the root mean square of its lengths. Plummer's kernel is then a sum of
/// Gaussians whose weights have one factor for each body, which meshes can carry.
template <class Real>
PMSIM_HD Real pairSofteningSquared(Real oneSquared, Real otherSquared) {
    return (oneSquared + otherSquared) / 2;
}

/// A unit mass at the offset d gives the acceleration `strength` d, and the potential -`depth`.
template <class Number>
struct Pull {
    Number strength;
    Number depth;
};

/// Newton's law. With the softened distance, it is Plummer's.
template <class Number>
PMSIM_HD Pull<Number> inverseSquarePull(const Number& distanceSquared) {
    const Number inverse = inverseSqrt(distanceSquared);
    return {inverse * inverse * inverse, inverse};
}

/// Of mass spread by the cubic spline of Monaghan and Lattanzio (1985), as in GADGET. `newton` is
/// the unsoftened pull at that distance, which is above 0.
template <class Number, class Real>
PMSIM_HD Pull<Number> splinePull(const Number& distanceSquared, const Pull<Number>& newton,
                                 Real inverseSupport) {
    const Number u = distanceSquared * newton.depth * inverseSupport;
    const auto series = [&](double highest, auto... rest) PMSIM_INLINE {
        Number sum = everywhere(static_cast<Real>(highest), u);
        ((sum = mulAdd(sum, u, everywhere(static_cast<Real>(rest), u))), ...);
        return sum;
    };
    const auto piecewise = [&](const Number& inner, const Number& outer, const Number& beyond,
                               Real unit) PMSIM_INLINE {
        return whereLess(u, Real{0.5}, inner * unit,
                         whereLess(u, Real{1}, outer * unit - beyond * (Real{1} / 15), beyond));
    };
    return {
        piecewise(series(32, -38.4, 0, 32.0 / 3), series(-32.0 / 3, 38.4, -48, 64.0 / 3),
                  newton.strength, inverseSupport * inverseSupport * inverseSupport),
        piecewise(series(-6.4, 9.6, 0, -16.0 / 3, 0, 2.8),
                  series(32.0 / 15, -9.6, 16, -32.0 / 3, 0, 3.2), newton.depth, inverseSupport)};
}

/// At the offset `d`. The spline of no length is Newton's law.
template <SofteningKernel Kernel, class Real>
PMSIM_HD Pull<Real> softenedPull(const Vec3<Real>& d, Real softeningSquared) {
    if constexpr (Kernel == SofteningKernel::Plummer) {
        return inverseSquarePull(squaredLengthPlus(d, softeningSquared));
    } else {
        const Real supportSquared = softeningSquared * static_cast<Real>(square(splineSupport));
        const Real distanceSquared = squaredLengthPlus(d, supportSquared * Real{0x1p-40});
        return splinePull(distanceSquared, inverseSquarePull(distanceSquared),
                          inverseSqrt(supportSquared));
    }
}

}  // namespace pmsim
