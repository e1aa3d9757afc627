// Kernels that read results out of the meshes and the particles.
#pragma once

#include <algorithm>
#include <cstdint>

#include "physics/external_field.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"
#include "physics/stencil.hpp"
#include "stepper/fourier_mesh.hpp"
#include "stepper/particle_view.hpp"

namespace pmsim::readout {

struct Acceleration {
    const Gravity* gravity;

    [[nodiscard]] PMSIM_HD Vec3f load(std::int64_t i) const { return gravity[i].acceleration; }
};

struct Potential {
    const Gravity* gravity;

    [[nodiscard]] PMSIM_HD float load(std::int64_t i) const { return gravity[i].potential; }
};

/// Converts the mass mesh and leaves it empty.
struct Density {
    Quanta* mass;
    double densityPerQuantum;
    float* density;

    PMSIM_HD void operator()(std::int64_t cell) const {
        density[cell] = static_cast<float>(static_cast<double>(mass[cell]) * densityPerQuantum);
        mass[cell] = 0;
    }
};

template <class Stencil>
struct SquaredAccelerationAtNode {
    MeshView<const float> potential;
    Vec3f inverseSpacing;
    Int3 first, end;  ///< Of the nodes that count.

    PMSIM_HD double operator()(std::int64_t cell) const {
        const Int3 node = nodeOf(cell, potential.cells);
        for (int axis = 0; axis < 3; ++axis) {
            if (node[axis] < first[axis] || node[axis] >= end[axis]) return 0;
        }
        const auto phi = [&](const Int3& near) { return potential.periodic(near); };
        const Vec3d a =
            gravityAtNode<Stencil>(phi, node, inverseSpacing).acceleration.template as<double>();
        return dot(a, a);
    }
};

/// How many planes any of a group of particles is outside this rank's slab.
struct Overhang {
    static constexpr int groupSize = 32;  ///< So that a CPU can use SIMD.

    ParticleView particles;
    MeshGeometry mesh;

    PMSIM_HD double operator()(std::int64_t group) const {
        const float* x = particles.position.column.x + group * groupSize;
        const auto count = static_cast<int>(
            std::min(std::int64_t{groupSize}, particles.count - group * groupSize));
        int lowest = 0;
        int highest = 0;
        for (int n = 0; n < count; ++n) {
            const int offset =
                mesh.slab.offsetOf(static_cast<int>(mesh.coordinatesOf({x[n], 0, 0}).x));
            lowest = std::min(lowest, offset);
            highest = std::max(highest, offset);
        }
        return std::max(-lowest, highest - mesh.slab.owned + 1);
    }
};

struct SquaredExternalAcceleration {
    VectorColumns position;
    ExternalField<float> external;

    PMSIM_HD double operator()(std::int64_t i) const {
        const Vec3d a = external.gravityAt(position.load(i)).acceleration.as<double>();
        return dot(a, a);
    }
};

}  // namespace pmsim::readout
