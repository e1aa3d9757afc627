#pragma once

#include <vector>

#include "gravity/pm/pm_config.hpp"
#include "particles/snapshot.hpp"

namespace pmsim::test {

struct ReferenceGravity {
    std::vector<double> density;
    std::vector<Vec3d> acceleration;
    std::vector<double> potential;
};

/// The PM scheme in double precision, with plain Fourier sums. It shares no code with the product.
ReferenceGravity referencePm(const Particles<float>& particles, const PmConfig& config);

}  // namespace pmsim::test
