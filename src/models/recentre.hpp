#pragma once

#include "core/snapshot.hpp"

namespace pmsim {

/// Puts the centre of mass of equal-mass particles at rest at `centre`.
template <class Real>
void recentre(Particles<Real>& particles, const Vec3d& centre) {
    const auto shiftMeanTo = [](HostArray<Vec3<Real>>& vectors, const Vec3d& target) {
        Vec3d sum{};
        for (const auto& vector : vectors) sum += vector.template as<double>();
        const Vec3d shift = target - sum * (1 / static_cast<double>(vectors.size()));
        for (auto& vector : vectors) {
            vector = (vector.template as<double>() + shift).template as<Real>();
        }
    };
    shiftMeanTo(particles.position, centre);
    shiftMeanTo(particles.velocity, {});
}

}  // namespace pmsim
