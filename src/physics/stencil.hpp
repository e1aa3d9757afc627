// Centred finite differences that turn the potential into an acceleration, -d(phi)/dx.
//
// A stencil has a `reach` in nodes on either side, and a `force(phi, 1 / h)`, where `phi(n)` is
// the potential n nodes along the axis.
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
};

struct FourthOrder {
    static constexpr int reach = 2;

    template <class Potential>
    PMSIM_HD static float force(const Potential& phi, float inverseSpacing) {
        return (8 * (phi(-1) - phi(1)) - (phi(-2) - phi(2))) * (inverseSpacing * (1.0F / 12));
    }
};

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
