#include "models/mass_profile.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "physics/external_shapes.hpp"

namespace pmsim {

using std::numbers::pi;

RadialGrid RadialGrid::around(double smallestScale, double largestScale) {
    const double innermost = 1e-4 * smallestScale;
    return {.innermost = innermost,
            .logStep = std::log(1e6 * largestScale / innermost) / (size - 1)};
}

double RadialGrid::radius(double place) const {
    return innermost * std::exp(place * logStep);
}

double RadialGrid::interpolate(const std::vector<double>& values, double radius) const {
    const double place = std::clamp(std::log(radius / innermost) / logStep, 0.0, size - 1.001);
    const auto node = static_cast<std::size_t>(place);
    return std::lerp(values[node], values[node + 1], place - static_cast<double>(node));
}

SphereDensity::SphereDensity(const SphereModel& model)
    : scaleRadius_(model.scaleRadius),
      inverseTruncation_(model.truncation ? 1 / *model.truncation : 0),
      amplitude_(model.mass / (4 * pi * std::pow(model.scaleRadius, 3))) {
    switch (model.profile) {
        case SphereProfile::Hernquist:
            amplitude_ *= 2;
            break;
        case SphereProfile::Plummer:
            amplitude_ *= 3;
            inner_ = 0;
            outer_ = 5;
            sharpness_ = 2;
            break;
        case SphereProfile::Nfw:
            amplitude_ /= shapes::Nfw::massWithin(model.concentration);
            outer_ = 3;
            break;
    }
}

double SphereDensity::operator()(double radius) const {
    const double x = radius / scaleRadius_;
    return amplitude_ * std::pow(x, -inner_) *
           std::pow(1 + std::pow(x, sharpness_), (inner_ - outer_) / sharpness_) *
           std::exp(-square(radius * inverseTruncation_));
}

double SphereDensity::slope(double radius) const {
    return -inner_ + (inner_ - outer_) * turn(radius) - 2 * square(radius * inverseTruncation_);
}

double SphereDensity::curvature(double radius) const {
    return (inner_ - outer_) * sharpness_ * turn(radius) * (1 - turn(radius)) -
           4 * square(radius * inverseTruncation_);
}

/// How far the slope has gone from the inner to the outer.
double SphereDensity::turn(double radius) const {
    const double power = std::pow(radius / scaleRadius_, sharpness_);
    return power / (1 + power);
}

MassProfile MassProfile::of(const std::function<double(double)>& density, const RadialGrid& grid) {
    const auto moment = [&](int power, double from, double to) {
        return 4 * pi *
               boost::math::quadrature::gauss<double, 7>::integrate(
                   [&](double r) { return std::pow(r, power) * density(r); }, from, to);
    };
    MassProfile profile;
    double mass = 0;
    for (int n = 0; n < RadialGrid::size; ++n) {
        profile.density[n] = density(grid.radius(n));
        profile.enclosed[n] = mass += moment(2, n == 0 ? 0 : grid.radius(n - 1), grid.radius(n));
    }
    double fromOutside = 0;
    for (int n = RadialGrid::size - 1; n >= 0; --n) {
        profile.depth[n] = profile.enclosed[n] / grid.radius(n) + fromOutside;
        fromOutside += moment(1, grid.radius(n - 1), grid.radius(n));
    }
    return profile;
}

MassProfile MassProfile::of(const DiscModel& disc, const RadialGrid& grid) {
    const MassProfile shape = of(
        [&](double r) {
            return std::exp(-r / disc.scaleLength) * std::tanh(r / disc.scaleHeight) / r;
        },
        grid);
    MassProfile profile;
    profile.add(shape, disc.mass / shape.enclosed.back());
    return profile;
}

void MassProfile::add(const MassProfile& other, double factor) {
    for (int n = 0; n < RadialGrid::size; ++n) {
        density[n] += factor * other.density[n];
        enclosed[n] += factor * other.enclosed[n];
        depth[n] += factor * other.depth[n];
    }
}

}  // namespace pmsim
