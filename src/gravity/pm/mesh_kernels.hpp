// The element-wise kernels of mesh gravity.
#pragma once

#include <algorithm>
#include <cstdint>

#include "fft/fourier_mesh.hpp"
#include "gravity/force.hpp"
#include "gravity/pm/sweep.hpp"

namespace pmsim::pm {

/// Brings the input into a periodic box.
struct Wrap {
    ParticleView particles;
    MeshGeometry mesh;

    PMSIM_HD void operator()(std::int64_t i) const {
        // The remainder is exact however far outside the box the input lies.
        const Vec3f p = particles.position.load(i);
        const auto reduced = [&](float x) {
            return mesh.periodic ? std::fmod(x, mesh.side) : x + 0;
        };
        particles.position.store(i, mesh.wrap(Vec3f{reduced(p.x), reduced(p.y), reduced(p.z)}));
        // A kick of 0 would turn -0 into 0 anyway.
        particles.velocity.store(i, particles.velocity.load(i) + Vec3f{});
    }
};

/// The rank whose slab each particle is in.
struct Owner {
    VectorColumns position;
    MeshGeometry mesh;
    int rankCount;

    [[nodiscard]] PMSIM_HD int load(std::int64_t i) const {
        const auto plane = static_cast<int>(mesh.coordinatesOf(position.load(i)).x);
        return wrapNearIndex(plane, mesh.slab.period) * rankCount / mesh.slab.period;
    }
};

template <class Scheme, class Stencil>
struct Gather {
    Sweep sweep;
    Gravity* onCloud;

    PMSIM_HD void operator()(std::int64_t i) const {
        onCloud[i] = sweep.gravityOn<Stencil>(
            Cloud<Scheme>::at(sweep.particles.position.load(i), sweep.mesh));
    }
};

struct Add {
    Sweep sweep;
    const Gravity* onCloud;
    GravitySums<float> sums;

    PMSIM_HD void operator()(std::int64_t i) const {
        const GravityAndEnergy own = sweep.fromMesh(sweep.particles.position.load(i), onCloud[i]);
        sums.add(i, own.gravity, own.energy);
    }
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
        for (int axis = 0; axis < 3; ++axis)
            if (node[axis] < first[axis] || node[axis] >= end[axis]) return 0;
        const auto phi = [&](const Int3& near) { return potential.periodic(near); };
        return gravityAtNode<Stencil>(phi, node, inverseSpacing).squaredAcceleration();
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

}  // namespace pmsim::pm
