#include "models/isotropic_sphere.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"

namespace pmsim {
namespace {

constexpr int nodes = RadialGrid::size;

/// The second derivative of the density by the depth of the potential.
std::vector<double> curvatureOf(const SphereDensity& density, const MassProfile& galaxy,
                                const RadialGrid& grid) {
    std::vector<double> curvature(nodes);
    for (int n = 0; n < nodes; ++n) {
        const double r = grid.radius(n);
        const double slope = density.slope(r);
        const double massSlope =
            4 * std::numbers::pi * r * r * r * galaxy.density[n] / galaxy.enclosed[n];
        curvature[n] = density(r) * square(r / galaxy.enclosed[n]) *
                       (slope * (slope + 1 - massSlope) + density.curvature(r));
    }
    return curvature;
}

/// Up to a constant, at each node's depth. Between nodes the curvature is taken as linear in the
/// depth, and the integral over its inverse square root is exact.
std::vector<double> eddington(const std::vector<double>& curvature,
                              const std::vector<double>& depth) {
    std::vector<double> distribution(nodes);
#pragma omp parallel for schedule(dynamic, 16)
    for (int n = 0; n < nodes; ++n) {
        double near = 0;
        for (int j = n; j + 1 < nodes; ++j) {
            const double far = std::sqrt(std::max(depth[n] - depth[j + 1], 0.0));
            if (far > near) {
                const double share = (far + 2 * near) / (3 * (far + near));
                distribution[n] += (far - near) * std::lerp(curvature[j], curvature[j + 1], share);
            }
            near = far;
        }
    }
    return distribution;
}

double speedCubed(double energy) {
    return energy > 0 ? 2 * energy * std::sqrt(2 * energy) : 0;
}

/// Where `value` lies in an ascending table, as an index with a fraction.
double placeIn(const std::vector<double>& table, double value) {
    const auto above = std::lower_bound(table.begin() + 1, table.end() - 1, value);
    const double width = above[0] - above[-1];
    return static_cast<double>(above - table.begin() - 1) +
           (width > 0 ? std::clamp((value - above[-1]) / width, 0.0, 0.999999) : 0);
}

}  // namespace

IsotropicSphere::IsotropicSphere(const SphereDensity& density, const MassProfile& galaxy,
                                 const RadialGrid& grid, double gravitationalConstant)
    : grid_(grid),
      gravitationalConstant_(gravitationalConstant),
      enclosed_(MassProfile::of(density, grid).enclosed),
      depth_(galaxy.depth),
      slowerThan_(nodes - 1) {
    tabulateSpeeds(eddington(curvatureOf(density, galaxy, grid), depth_));
}

void IsotropicSphere::tabulateSpeeds(const std::vector<double>& distribution) {
    for (int n = 0; n + 1 < nodes; ++n) {
        std::vector<double>& weights = slowerThan_[n];
        weights.assign(nodes - n, 0);
        double negative = 0;
        for (int j = n; j + 1 < nodes; ++j) {
            const double weight =
                (distribution[j] + distribution[j + 1]) *
                (speedCubed(depth_[n] - depth_[j + 1]) - speedCubed(depth_[n] - depth_[j]));
            weights[j - n + 1] = weights[j - n] + std::max(weight, 0.0);
            negative -= std::min(weight, 0.0);
        }
        if (negative == 0) continue;
        impossibleShare_ +=
            negative / (negative + weights.back()) * (enclosed_[n + 1] - enclosed_[n]) / mass();
    }
}

PhasePoint IsotropicSphere::draw(double massFraction, RandomStream& random) const {
    const double place = placeIn(enclosed_, massFraction * mass());
    const double radius = grid_.radius(place);
    const int node = std::min(static_cast<int>(std::lround(place)), nodes - 2);

    const std::vector<double>& weights = slowerThan_[node];
    const double turn = placeIn(weights, random.uniform() * weights.back());
    const int inner = node + static_cast<int>(turn);
    const double speedAtNode =
        std::cbrt(std::lerp(speedCubed(depth_[node] - depth_[inner]),
                            speedCubed(depth_[node] - depth_[inner + 1]), turn - std::floor(turn)));
    const double speed = speedAtNode * std::sqrt(gravitationalConstant_ *
                                                 grid_.interpolate(depth_, radius) / depth_[node]);
    return {random.direction() * radius, random.direction() * speed};
}

}  // namespace pmsim
