// The kernels that nested meshes need beside the deposit and the solve.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "physics/nesting.hpp"

namespace pmsim::nested {

template <class Scheme>
PMSIM_HD Gravity interpolate(const MeshView<Gravity>& gravity, const Cloud<Scheme>& cloud) {
#ifdef __CUDA_ARCH__
    using Node = Gravity;
#else
    using Node [[gnu::may_alias]] = Quad;
#endif
    const auto* first = reinterpret_cast<const Node*>(&gravity[cloud.first()]);
    return std::bit_cast<Gravity>(
        cloud.interpolate([&](const Int3& offset) { return first[gravity.offset(offset)]; }));
}

/// Adds a patch's mass to its parent's, for the coarse nodes in `extent`.
template <class Scheme>
struct PassMassUp {
    MeshView<Quanta> patch;
    MeshView<Quanta> parent;
    Int3 corner;

    /// The outermost coarse nodes get mass only from guard cells, which have none.
    [[nodiscard]] Int3 extent() const {
        return {patch.cells.x / 2 - 2, patch.cells.y / 2 - 2, patch.cells.z / 2 - 2};
    }

    PMSIM_HD void operator()(const Int3& index) const {
        const Int3 coarse = index + Int3{1, 1, 1};
        const auto children = TwoScale<Scheme>::childrenOf(coarse);
        const Quanta* first = &patch[children.first()];
        parent[corner + coarse] +=
            roundToQuanta<std::int64_t>(children.interpolate([&](const Int3& offset) {
                return static_cast<float>(static_cast<std::int64_t>(first[patch.offset(offset)]));
            }));
    }
};

struct TaperMass {
    MeshView<Quanta> patch;

    PMSIM_HD void operator()(const Int3& node) const {
        const float weight = taperAt(node, patch.cells);
        if (weight < 1 && patch[node] != 0) {
            patch[node] = roundToQuanta<std::int64_t>(
                weight * static_cast<float>(static_cast<std::int64_t>(patch[node])));
        }
    }
};

/// Stores the gravity of this level and all coarser ones, at the nodes in `extent`.
template <class Scheme, class Stencil>
struct SumGravity {
    MeshView<const float> potential;
    Vec3f inverseSpacing;
    int guardCells;
    MeshView<Gravity> gravity;
    MeshView<Gravity> parent;  ///< From the patch's corner on; no data for the outermost mesh.

    [[nodiscard]] Int3 extent() const { return gravity.cells; }

    PMSIM_HD void operator()(const Int3& node) const {
        const Int3 beyond = gravity.cells - node - Int3{1, 1, 1};
        if (std::min({node.x, node.y, node.z, beyond.x, beyond.y, beyond.z}) < guardCells - 1) {
            gravity[node] = {};  // A cloud on the very face reads it, with a weight of 0.
            return;
        }
        const float* here = &potential[node];
        const auto phi = [&](const Int3& offset) { return here[potential.offset(offset)]; };
        Gravity sum = gravityAtNode<Stencil>(phi, {}, inverseSpacing);
        sum.potential -= madeUpPotential<Stencil>(phi);
        if (parent.data != nullptr) {
            sum = sum * taperAt(node, gravity.cells);
            sum += interpolate(parent, TwoScale<Scheme>::parentsOf(node));
        }
        gravity[node] = sum;
    }
};

/// A particle's own part in the potential changes with its level, and is no energy of the system.
struct SelfPotential {
    float coarser;  ///< The depth that the levels above this one give a quantum.
    float own;
};

template <class Scheme>
struct Gather {
    MeshGeometry mesh;
    MeshView<Gravity> gravity;
    SelfPotential self;
    ParticleView particles;
    std::int64_t first;
    Gravity* onCloud;

    PMSIM_HD void operator()(std::int64_t n) const {
        const Vec3f position = particles.position.load(first + n);
        Gravity sum = interpolate(gravity, Cloud<Scheme>::at(position, mesh));
        const float weight = self.coarser > 0
                                 ? taperAt(mesh.coordinatesOf(position).as<int>(), mesh.cells)
                                 : static_cast<float>(mesh.holds(position));
        sum.potential += particles.massOf(first + n) * (self.coarser + square(weight) * self.own);
        onCloud[first + n] = sum;
    }
};

}  // namespace pmsim::nested
