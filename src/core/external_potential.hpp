#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace pmsim {

inline constexpr std::size_t maxExternalPotentials = 16;

template <class Real>
using ShapeParameters = std::array<Real, 6>;

/// A fixed potential that particles feel and do not change, in the units of their snapshot.
struct ExternalPotential {
    std::string shape;  ///< A name from physics/external_shapes.hpp, which lists its parameters.
    ShapeParameters<double> parameters{};
    Vec3d centre{};
    bool partOfModel = false;  ///< A galaxy's rigid component, rather than a run's setting.
};

using ExternalPotentials = std::vector<ExternalPotential>;

}  // namespace pmsim
