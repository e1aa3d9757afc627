#pragma once

#include <cstdint>

#include "core/vec3.hpp"

namespace pmsim {

/// A vector per particle, stored as one array per axis.
template <class Real>
struct VectorColumnsOf {
    Vec3<Real*> column;

    [[nodiscard]] PMSIM_HD Vec3<Real> load(std::int64_t i) const {
        return {column.x[i], column.y[i], column.z[i]};
    }
    PMSIM_HD void store(std::int64_t i, const Vec3<Real>& value) const {
        column.x[i] = value.x;
        column.y[i] = value.y;
        column.z[i] = value.z;
    }
};

/// A ParticleSet, as kernels see it. In a periodic box, positions lie inside it.
template <class Real>
struct ParticleViewOf {
    std::int64_t count;
    VectorColumnsOf<Real> position;
    VectorColumnsOf<Real> velocity;
    const Real* mass;  ///< In the set's unit: on a mesh, its quantum. Null if all are equal.
    Real commonMass;

    [[nodiscard]] PMSIM_HD Real massOf(std::int64_t i) const {
        return mass != nullptr ? mass[i] : commonMass;
    }
};

using VectorColumns = VectorColumnsOf<float>;
using ParticleView = ParticleViewOf<float>;

}  // namespace pmsim
