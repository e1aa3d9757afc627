// Plummer-softened gravity between two bodies, with G = 1:
//   phi = -m / s,   a = m d / s^3,   s^2 = |d|^2 + softening^2,   d = source - target.
//
// `Number` is float, double or a SIMD pack. Besides arithmetic it needs mulAdd, larger and
// the functions below, as for plain numbers.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "core/arithmetic.hpp"
#include "core/vec3.hpp"
#include "physics/gravity.hpp"

namespace pmsim {

template <std::floating_point Real>
PMSIM_HD Real inverseSqrt(Real x) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) {
        // One instruction, good to 2 ulp. rsqrtf adds three more to handle subnormal numbers.
        asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    } else {
        return rsqrt(x);
    }
#else
    return 1 / std::sqrt(x);
#endif
}

/// `value` where `test` is positive, and otherwise 0, even if `value` is not finite.
template <std::floating_point Real>
PMSIM_HD Real wherePositive(Real test, Real value) {
    return test > 0 ? value : 0;
}

template <std::floating_point Real>
PMSIM_HD Real whereLess(Real x, Real limit, Real ifSo, Real otherwise) {
    return x < limit ? ifSo : otherwise;
}

template <std::floating_point Real>
PMSIM_HD bool anyLess(Real x, Real limit) {
    return x < limit;
}

template <std::floating_point Real>
PMSIM_HD Real magnitude(Real x) {
    return std::abs(x);
}

/// `x` in every lane of a number like the other.
template <std::floating_point Real>
PMSIM_HD Real everywhere(Real x, Real /*like*/) {
    return x;
}

template <class Number>
struct alignas(vectorAlignment<Number>) PointMass {
    Vec3<Number> position;
    Number mass;
};

template <class Number>
PMSIM_HD Number squaredLengthPlus(const Vec3<Number>& d, const Number& addend) {
    return mulAdd(d.z, d.z, mulAdd(d.y, d.y, mulAdd(d.x, d.x, addend)));
}

template <class Number>
class Pair {
public:
    PMSIM_HD Pair(const Vec3<Number>& target, const Vec3<Number>& source,
                  const Number& softeningSquared)
        : d_(source - target), inverse_(inverseSqrt(squaredLengthPlus(d_, softeningSquared))) {}

    /// Removes the interaction unless `test` is positive: a body does not pull on itself.
    PMSIM_HD void keepWherePositive(const Number& test) {
        inverse_ = wherePositive(test, inverse_);
    }

    /// Adds the source's pull to the target's sum.
    template <bool WithPotential>
    PMSIM_HD void pullTarget(const Number& sourceMass, GravityOf<Number>& sum) const {
        add<WithPotential>(sourceMass, inverseCube() * sourceMass, sum);
    }

    /// Adds the target's pull to the source's sum.
    template <bool WithPotential>
    PMSIM_HD void pullSource(const Number& targetMass, GravityOf<Number>& sum) const {
        add<WithPotential>(targetMass, -(inverseCube() * targetMass), sum);
    }

    /// The larger of 1 / (fly-by time)^2 and 1 / (free-fall time)^2. `gravitationalMass` is G
    /// times both masses; two massless tracers do not meet.
    [[nodiscard]] PMSIM_HD Number encounterRateSquared(const Vec3<Number>& relativeVelocity,
                                                       const Number& gravitationalMass) const {
        const Number speedSquared = dot(relativeVelocity, relativeVelocity);
        return wherePositive(gravitationalMass, larger(speedSquared, gravitationalMass * inverse_) *
                                                    (inverse_ * inverse_));
    }

private:
    [[nodiscard]] PMSIM_HD Number inverseCube() const { return inverse_ * inverse_ * inverse_; }

    template <bool WithPotential>
    PMSIM_HD void add(const Number& mass, const Number& strength, GravityOf<Number>& sum) const {
        sum.acceleration = {mulAdd(strength, d_.x, sum.acceleration.x),
                            mulAdd(strength, d_.y, sum.acceleration.y),
                            mulAdd(strength, d_.z, sum.acceleration.z)};
        if constexpr (WithPotential) sum.potential = mulAdd(-mass, inverse_, sum.potential);
    }

    Vec3<Number> d_;
    Number inverse_;
};

}  // namespace pmsim
