// The kernels of pm0 to pm4. A variant is a thread mapping plus a staging policy for each axis.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backend/block_kernel.hpp"
#include "gravity/pm/sweep.hpp"
#include "physics/assignment.hpp"
#include "physics/leapfrog.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim::classic {

/// One component of the force on the mesh.
template <class Stencil>
struct ForceComponent {
    MeshView<const float> potential;
    MeshView<float> force;
    int axis;
    float inverseSpacing;

    [[nodiscard]] PMSIM_HD float potentialAlong(Int3 node, int offset) const {
        node.x += axis == 0 ? offset : 0;
        node.y += axis == 1 ? offset : 0;
        node.z += axis == 2 ? offset : 0;
        return potential.periodic(node);
    }

    PMSIM_HD void operator()(const Int3& node) const {
        force[node] =
            Stencil::force([&](int n) { return potentialAlong(node, n); }, inverseSpacing);
    }
};

/// One thread per cell, with a block's threads in a line along `axis`. Only along z do
/// neighbouring threads touch neighbouring addresses.
struct LineMapping {
    Int3 cells;
    int axis;

    [[nodiscard]] PMSIM_HD int length() const { return cells[axis]; }

    [[nodiscard]] LaunchShape shape(int blockSize) const {
        const int slower = axis == 0 ? cells.y : cells.x;
        const int faster = axis == 2 ? cells.y : cells.z;
        return {.blocks = {divideRoundingUp(length(), blockSize), faster, slower},
                .blockSize = blockSize};
    }

    /// The cell at `place` on the block's line.
    [[nodiscard]] PMSIM_HD Int3 node(const Int3& block, int place) const {
        if (axis == 0) return {place, block.z, block.y};
        if (axis == 1) return {block.z, place, block.y};
        return {block.z, block.y, place};
    }
};

/// Each thread reads its neighbours from global memory into registers.
template <class Stencil>
struct GlobalForceKernel {
    ForceComponent<Stencil> component;
    LineMapping line;

    [[nodiscard]] LaunchShape shape(int blockSize) const { return line.shape(blockSize); }

    PMSIM_HD void compute(const ThreadIndex& thread, const float* /*shared*/) const {
        const auto place = static_cast<int>(thread.global());
        if (place < line.length()) component(line.node(thread.block, place));
    }
};

/// A block first copies its piece of the line, and the stencil's reach, to shared memory.
template <class Stencil>
struct SharedForceKernel {
    ForceComponent<Stencil> component;
    LineMapping line;

    [[nodiscard]] LaunchShape shape(int blockSize) const {
        LaunchShape shape = line.shape(blockSize);
        shape.sharedFloats = blockSize + 2 * Stencil::reach;
        return shape;
    }

    PMSIM_HD void stage(const ThreadIndex& thread, float* shared) const {
        const int first = thread.block.x * thread.blockSize;
        const int remaining = line.length() - first;
        const int owned = remaining < thread.blockSize ? remaining : thread.blockSize;
        for (int slot = thread.thread; slot < owned + 2 * Stencil::reach;
             slot += thread.blockSize) {
            shared[slot] = component.potential.periodic(
                line.node(thread.block, first - Stencil::reach + slot));
        }
    }

    PMSIM_HD void compute(const ThreadIndex& thread, const float* shared) const {
        const auto place = static_cast<int>(thread.global());
        if (place >= line.length()) return;
        const float* own = shared + Stencil::reach + thread.thread;
        component.force[line.node(thread.block, place)] =
            Stencil::force([&](int n) { return own[n]; }, component.inverseSpacing);
    }
};

/// NGP needs only a particle's cell, which the deposit notes for the velocity update.
template <class Scheme>
inline constexpr bool usesCellIndex = std::is_same_v<Scheme, Ngp>;

/// Updates one component of one particle's velocity.
template <class Scheme, class Stencil>
struct VelocityUpdate {
    Sweep sweep;
    const std::int64_t* cellIndex;
    float* velocity;
    MeshView<float> force;
    int axis;

    PMSIM_HD void operator()(std::int64_t i) const {
        const float acceleration = sweep.isPlain() ? fromForceMesh(i) : fromEverything(i);
        velocity[i] = sweep.leap.kick(velocity[i], acceleration);
    }

    [[nodiscard]] PMSIM_HD float fromForceMesh(std::int64_t i) const {
        if constexpr (usesCellIndex<Scheme>) {
            return force.data[cellIndex[i]];
        } else {
            const auto cloud = Cloud<Scheme>::at(sweep.particles.position.load(i), sweep.mesh);
            return cloud.interpolate(
                [&](const Int3& offset) { return force.periodic(cloud.first() + offset); });
        }
    }

    /// Outside the mesh, each component depends on all of them.
    [[nodiscard]] PMSIM_HD float fromEverything(std::int64_t i) const {
        const Vec3f position = sweep.particles.position.load(i);
        const Gravity onCloud =
            sweep.mesh.holds(position)
                ? Gravity{Vec3f{1, 1, 1} * fromForceMesh(i), 0}
                : sweep.gravityOn<Stencil>(Cloud<Scheme>::at(position, sweep.mesh));
        const Vec3f a = sweep.totalAt(position, onCloud).gravity.acceleration;
        if (axis == 0) return a.x;
        return axis == 1 ? a.y : a.z;
    }
};

struct Drift {
    ParticleView particles;
    MeshGeometry mesh;
    Leap<float> leap;

    PMSIM_HD void operator()(std::int64_t i) const {
        particles.position.store(
            i, mesh.wrap(leap.drift(particles.position.load(i), particles.velocity.load(i))));
    }
};

template <class Scheme>
struct Deposit {
    ParticleView particles;
    MeshGeometry mesh;
    MeshView<Quanta> mass;
    std::int64_t* cellIndex;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Vec3f position = particles.position.load(i);
        const auto cloud = Cloud<Scheme>::at(position, mesh);
        if (mesh.holds(position)) depositAtomically(cloud, particles.massOf(i), mass);
        if constexpr (usesCellIndex<Scheme>) cellIndex[i] = mass.periodicOffset(cloud.first());
    }
};

}  // namespace pmsim::classic
