#pragma once

#include <cstdint>

#include "core/vec3.hpp"

namespace pmsim {

/// A vector per particle, stored as one array per axis.
struct VectorColumns {
    Vec3<float*> column;

    [[nodiscard]] PMSIM_HD Vec3f load(std::int64_t i) const {
        return {column.x[i], column.y[i], column.z[i]};
    }
    PMSIM_HD void store(std::int64_t i, const Vec3f& value) const {
        column.x[i] = value.x;
        column.y[i] = value.y;
        column.z[i] = value.z;
    }
};

/// The particles of a mesh stepper, as its kernels see them.
/// In a periodic box, positions lie inside it.
struct ParticleView {
    std::int64_t count;
    VectorColumns position;
    VectorColumns velocity;
    const float* quanta;  ///< Masses in quanta; null when all are equal to `commonQuanta`.
    float commonQuanta;

    [[nodiscard]] PMSIM_HD float quantaOf(std::int64_t i) const {
        return quanta != nullptr ? quanta[i] : commonQuanta;
    }
};

}  // namespace pmsim
