#pragma once

#include <cstddef>

#include "core/vec3.hpp"

namespace pmsim {

/// Lets a GPU move four numbers in one or two instructions.
template <class Number>
inline constexpr std::size_t vectorAlignment = alignof(Number) > 16 ? alignof(Number) : 16;

/// What gravity amounts to at one place, per unit mass.
template <class Real>
struct alignas(vectorAlignment<Real>) GravityOf {
    Vec3<Real> acceleration;
    Real potential;

    PMSIM_HD GravityOf operator*(Real weight) const {
        return {.acceleration = acceleration * weight, .potential = potential * weight};
    }
    PMSIM_HD GravityOf& operator+=(const GravityOf& other) {
        acceleration += other.acceleration;
        potential += other.potential;
        return *this;
    }

    [[nodiscard]] PMSIM_HD double squaredAcceleration() const {
        const Vec3d a = acceleration.template as<double>();
        return dot(a, a);
    }

    template <class Other>
    [[nodiscard]] PMSIM_HD GravityOf<Other> as() const {
        return {acceleration.template as<Other>(), static_cast<Other>(potential)};
    }
};

using Gravity = GravityOf<float>;

/// The same four numbers in one of a CPU's SIMD registers.
using Quad = float __attribute__((vector_size(sizeof(Gravity))));

}  // namespace pmsim
