#pragma once

#include <cmath>
#include <numbers>

#include "core/vec3.hpp"

namespace pmsim {

inline constexpr double degree = std::numbers::pi / 180;

/// Given by what becomes of the three axes. Angles are anticlockwise, in radians.
struct Rotation {
    Vec3d x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

    static Rotation aboutX(double angle) {
        const double c = std::cos(angle);
        const double s = std::sin(angle);
        return {.y = {0, c, s}, .z = {0, -s, c}};
    }

    static Rotation aboutZ(double angle) {
        const double c = std::cos(angle);
        const double s = std::sin(angle);
        return {.x = {c, s, 0}, .y = {-s, c, 0}};
    }

    /// The least turn that takes the z axis to the line along `pole`. It points against the pole
    /// only if that is well below z = 0, so that noise does not turn an edge-on disc over.
    static Rotation tiltingZTo(const Vec3d& pole) {
        if (norm(pole) == 0) return {};
        const Vec3d n = pole * ((pole.z < -0.2 * norm(pole) ? -1 : 1) / norm(pole));
        const Vec3d bisector = (n + Vec3d{0, 0, 1}) * (1 / (1 + n.z));
        return {.x = Vec3d{1, 0, 0} - bisector * n.x, .y = Vec3d{0, 1, 0} - bisector * n.y, .z = n};
    }

    Vec3d operator()(const Vec3d& v) const { return x * v.x + y * v.y + z * v.z; }

    /// The components of `v` along the turned axes.
    [[nodiscard]] Vec3d undo(const Vec3d& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }

    /// `first`, and then this.
    [[nodiscard]] Rotation after(const Rotation& first) const {
        return {(*this)(first.x), (*this)(first.y), (*this)(first.z)};
    }
};

struct PhasePoint {
    Vec3d position;
    Vec3d velocity;

    [[nodiscard]] PhasePoint turned(const Rotation& rotation) const {
        return {rotation(position), rotation(velocity)};
    }
};

}  // namespace pmsim
