// Spherical mass distributions, tabulated on one logarithmic grid of radii.
#pragma once

#include <functional>
#include <vector>

#include "models/recipe.hpp"

namespace pmsim {

struct RadialGrid {
    static constexpr int size = 2048;

    double innermost;
    double logStep;

    /// From far inside the smallest scale to far beyond the largest.
    static RadialGrid around(double smallestScale, double largestScale);

    /// `place` may lie between nodes.
    [[nodiscard]] double radius(double place) const;

    /// Interpolates one value per node.
    [[nodiscard]] double interpolate(const std::vector<double>& values, double radius) const;
};

/// The density of a sphere, x^-inner (1 + x^sharpness)^((inner - outer) / sharpness) with x the
/// radius over the scale radius, times the truncation.
class SphereDensity {
public:
    explicit SphereDensity(const SphereModel& model);

    [[nodiscard]] double operator()(double radius) const;

    /// d log(density) / d log(r), and its own derivative by log(r).
    [[nodiscard]] double slope(double radius) const;
    [[nodiscard]] double curvature(double radius) const;

private:
    [[nodiscard]] double turn(double radius) const;

    double scaleRadius_;
    double inverseTruncation_;
    double amplitude_;
    double inner_ = 1, outer_ = 4, sharpness_ = 1;
};

/// One value for each node of the grid. Potentials are for G = 1.
struct MassProfile {
    std::vector<double> density = std::vector<double>(RadialGrid::size);
    std::vector<double> enclosed = density;
    std::vector<double> depth = density;  ///< Minus the potential.

    static MassProfile of(const std::function<double(double)>& density, const RadialGrid& grid);

    /// A disc, averaged over spheres.
    static MassProfile of(const DiscModel& disc, const RadialGrid& grid);

    void add(const MassProfile& other, double factor = 1);
};

}  // namespace pmsim
