#pragma once

#include "core/host_array.hpp"
#include "core/ranks.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// Puts the centre of mass, or its velocity, at `target`.
inline void shiftMeanTo(HostArray<Vec3f>& vectors, const HostArray<float>& masses,
                        const Vec3d& target, const Ranks& ranks) {
    const float first = ranks.fromRoot(masses.empty() ? 0 : masses.front());
    Vec3d sum{};
    double total = 0;
    for (std::size_t i = 0; i < vectors.size(); ++i) {
        const double weight = masses[i] / first;
        sum += vectors[i].as<double>() * weight;
        total += weight;
    }
    total = ranks.sum(total);
    const Vec3d shift = target - ranks.sum(sum) * (1 / total);
    for (Vec3f& vector : vectors) vector = (vector.as<double>() + shift).as<float>();
}

}  // namespace pmsim
