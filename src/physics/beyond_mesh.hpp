#pragma once

#include <cmath>

#include "core/arithmetic.hpp"
#include "physics/gravity.hpp"

namespace pmsim {

/// Gravity at `offset` from the nearest point of an isolated mesh, where it is `atEdge`.
///
/// One softened point with all the mesh's mass gives just that force and potential at the edge,
/// and is what the particle feels. So gravity has no step there, and tends to G M / r^2. It is
/// exact for a point mass, a Plummer sphere or a Kuzmin disc, wherever in the mesh they lie.
PMSIM_HD Gravity gravityBeyond(const Gravity& atEdge, const Vec3f& offset,
                               float gravitationalMass) {
    if (atEdge.potential >= 0 || gravitationalMass <= 0) return {};
    // Lengths are in units of the softened distance from the edge to that point.
    const float distance = -gravitationalMass / atEdge.potential;
    const float pullAtEdge = -atEdge.potential / distance;
    const Vec3f toSource = atEdge.acceleration * (1 / pullAtEdge);
    const Vec3f away = offset * (1 / distance);
    const float inverse =
        1 / std::sqrt(1 + 2 * larger(-dot(toSource, away), 0.0F) + dot(away, away));
    return {(toSource - away) * inverse * (pullAtEdge * inverse * inverse),
            atEdge.potential * inverse};
}

}  // namespace pmsim
