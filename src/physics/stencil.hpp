// Centred finite differences that turn the potential into an acceleration, -d(phi)/dx.
//
// A stencil has a `reach` in nodes on either side, and a `force(phi, 1 / h)`, where `phi(n)` is
// the potential n nodes along the axis. Its `shortfall(phi)` is the part of a wave in the potential
// that the force misses, to leading order.
#pragma once

#include "core/vec3.hpp"
#include "physics/gravity.hpp"

namespace pmsim {

struct SecondOrder {
    static constexpr int reach = 1;

    template <class Potential>
    PMSIM_HD static float force(const Potential& phi, float inverseSpacing) {
        return (phi(-1) - phi(1)) * (0.5F * inverseSpacing);
    }

    template <class Potential>
    PMSIM_HD static float shortfall(const Potential& phi) {
        return (2 * phi(0) - (phi(-1) + phi(1))) * (1.0F / 6);
    }
};

struct FourthOrder {
    static constexpr int reach = 2;

    template <class Potential>
    PMSIM_HD static float force(const Potential& phi, float inverseSpacing) {
        return (8 * (phi(-1) - phi(1)) - (phi(-2) - phi(2))) * (inverseSpacing * (1.0F / 12));
    }

    template <class Potential>
    PMSIM_HD static float shortfall(const Potential& phi) {
        return (6 * phi(0) - 4 * (phi(-1) + phi(1)) + (phi(-2) + phi(2))) * (1.0F / 30);
    }
};

/// What a stencil makes of the derivative of a wave with k h = `phase`, over the true derivative.
template <class Stencil>
double responseOf(double phase) {
    // The stencil is linear, so its weights are its answers to single nodes.
    double sum = 0;
    for (int node = 1; node <= Stencil::reach; ++node) {
        sum += 2 * Stencil::force([&](int n) { return n == -node ? 1.0F : 0.0F; }, 1) *
               std::sin(node * phase);
    }
    return phase == 0 ? 1 : sum / phase;
}

/// Calls `action` with the stencil of the given order, 2 or 4.
template <class Action>
decltype(auto) withStencil(int order, Action action) {
    if (order == 2) return action(SecondOrder{});
    return action(FourthOrder{});
}

/// Gravity at `node`, given the potential as a function of the node.
template <class Stencil, class Potential>
PMSIM_HD Gravity gravityAtNode(const Potential& phi, const Int3& node,
                               const Vec3f& inverseSpacing) {
    const auto alongX = [&](int n) { return phi(Int3{node.x + n, node.y, node.z}); };
    const auto alongY = [&](int n) { return phi(Int3{node.x, node.y + n, node.z}); };
    const auto alongZ = [&](int n) { return phi(Int3{node.x, node.y, node.z + n}); };
    return {.acceleration = {Stencil::force(alongX, inverseSpacing.x),
                             Stencil::force(alongY, inverseSpacing.y),
                             Stencil::force(alongZ, inverseSpacing.z)},
            .potential = phi(node)};
}

}  // namespace pmsim
