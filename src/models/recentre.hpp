#pragma once

#include "core/host_array.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// Puts the centre of mass, or its velocity, at `target`.
inline void shiftMeanTo(HostArray<Vec3f>& vectors, const HostArray<float>& masses,
                        const Vec3d& target) {
    Vec3d sum{};
    double total = 0;
    for (std::size_t i = 0; i < vectors.size(); ++i) {
        const double weight = masses[i] / masses.front();
        sum += vectors[i].as<double>() * weight;
        total += weight;
    }
    const Vec3d shift = target - sum * (1 / total);
    for (Vec3f& vector : vectors) vector = (vector.as<double>() + shift).as<float>();
}

}  // namespace pmsim
