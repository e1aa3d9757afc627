#pragma once

#include <cmath>
#include <cstdint>

#include "core/host_device.hpp"

namespace pmsim {

/// Three components with no padding: an array of them has the layout of a file's [N][3] block.
template <class T>
struct Vec3 {
    T x, y, z;

    PMSIM_HD constexpr T& operator[](int axis) {
        if (axis == 0) return x;
        return axis == 1 ? y : z;
    }
    PMSIM_HD constexpr const T& operator[](int axis) const {
        if (axis == 0) return x;
        return axis == 1 ? y : z;
    }
    PMSIM_HD constexpr Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
    PMSIM_HD constexpr Vec3& operator-=(const Vec3& other) { return *this = *this - other; }

    template <class U>
    [[nodiscard]] PMSIM_HD constexpr Vec3<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }

    bool operator==(const Vec3&) const = default;
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Int3 = Vec3<int>;

template <class T>
PMSIM_HD constexpr Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
PMSIM_HD constexpr Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
PMSIM_HD constexpr Vec3<T> operator*(const Vec3<T>& a, T factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
}

/// Component by component.
template <class T>
PMSIM_HD constexpr Vec3<T> productOf(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class T>
PMSIM_HD constexpr T dot(const Vec3<T>& a, const Vec3<T>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
PMSIM_HD constexpr Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
PMSIM_HD T norm(const Vec3<T>& a) {
    return std::sqrt(dot(a, a));
}

template <class T>
bool isFinite(const Vec3<T>& a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// The number of cells in a block of the given extent.
PMSIM_HD constexpr std::int64_t volume(const Int3& extent) {
    return std::int64_t{extent.x} * extent.y * extent.z;
}

template <class Integer>
PMSIM_HD constexpr Integer divideRoundingUp(Integer count, Integer groupSize) {
    return (count + groupSize - 1) / groupSize;
}

}  // namespace pmsim
