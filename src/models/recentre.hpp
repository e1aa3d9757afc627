#pragma once

#include "core/host_array.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// For equal masses, this puts the centre of mass, or its velocity, at `target`.
inline void shiftMeanTo(HostArray<Vec3f>& vectors, const Vec3d& target) {
    Vec3d sum{};
    for (const Vec3f& vector : vectors) sum += vector.as<double>();
    const Vec3d shift = target - sum * (1 / static_cast<double>(vectors.size()));
    for (Vec3f& vector : vectors) vector = (vector.as<double>() + shift).as<float>();
}

}  // namespace pmsim
