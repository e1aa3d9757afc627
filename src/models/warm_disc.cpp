#include "models/warm_disc.hpp"

#include <boost/math/special_functions/lambert_w.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "physics/toomre.hpp"

namespace pmsim {
namespace {

using std::numbers::pi;

/// Rings crowd toward the centre, where a bulge makes the frequencies change fast.
constexpr int ringCount = 400;
constexpr double outermost = 14;  ///< In scale lengths. Under 2e-5 of the mass would lie beyond.

double ringRadius(int ring) {
    return outermost * square((ring + 1.0) / ringCount);
}

/// With G = 1, and averaged over the disc's thickness.
struct RingForce {
    double angularSpeedSquared;
    double verticalVirial;  ///< z dphi/dz, which equals the vertical dispersion squared.
};

/// The disc's own pull, as a Hankel transform. Lengths are in scale lengths, and the mass is 1.
class SelfGravity {
public:
    explicit SelfGravity(double scaleHeight) {
        // Two layers a distance u apart, in scale heights, couple through exp(-k u).
        constexpr int separations = 400;
        for (int n = 0; n < modeCount; ++n) {
            const double k = wavenumber(n);
            RingForce coupling{};
            const double step = std::min(12.0, 24 / (k * scaleHeight)) / separations;
            for (int j = 0; j < separations; ++j) {
                const double u = (j + 0.5) * step;
                const double share = 2 * step * (u / std::tanh(u) - 1) / square(std::sinh(u)) *
                                     std::exp(-k * scaleHeight * u);
                coupling.angularSpeedSquared += share;
                coupling.verticalVirial += share * scaleHeight * u / 2;
            }
            // The taper keeps the end of the integral from ringing.
            const double weight = modeStep * k * std::pow(1 + k * k, -1.5) *
                                  std::exp(-std::pow(2.0 * n / modeCount, 4));
            modes_.push_back(
                {coupling.angularSpeedSquared * weight, coupling.verticalVirial * weight});
        }
    }

    [[nodiscard]] RingForce at(double radius) const {
        RingForce pull{};
        for (int n = 0; n < modeCount; ++n) {
            pull.angularSpeedSquared +=
                modes_[n].angularSpeedSquared * j1(wavenumber(n) * radius) / radius;
            pull.verticalVirial += modes_[n].verticalVirial * j0(wavenumber(n) * radius);
        }
        return pull;
    }

private:
    static constexpr int modeCount = 3000;
    static constexpr double modeStep = 0.04;

    static double wavenumber(int n) { return (n + 0.5) * modeStep; }

    std::vector<RingForce> modes_;
};

RingForce pullOfSpheres(const MassProfile& spheres, const RadialGrid& grid, double radius,
                        double scaleHeight) {
    constexpr int layers = 120;
    constexpr double step = 0.05;
    RingForce pull{};
    for (int layer = 0; layer < layers; ++layer) {
        const double z = (layer + 0.5) * step * scaleHeight;
        const double r = std::hypot(radius, z);
        const double share = step / square(std::cosh(z / scaleHeight)) *
                             grid.interpolate(spheres.enclosed, r) / (r * r * r);
        pull.angularSpeedSquared += share;
        pull.verticalVirial += share * z * z;
    }
    return pull;
}

/// d log(values) / d log(R), over enough rings to smooth what interpolation leaves.
double logSlope(const std::vector<double>& values, int ring) {
    const int inner = std::max(ring - 3, 0);
    const int outer = std::min(ring + 3, ringCount - 1);
    return std::log(values[outer] / values[inner]) /
           std::log(ringRadius(outer) / ringRadius(inner));
}

}  // namespace

double discMassWithin(double radius) {
    return 1 - (1 + radius) * std::exp(-radius);
}

double discRadiusEnclosing(double massFraction) {
    return -(1 + boost::math::lambert_wm1((massFraction - 1) / std::numbers::e));
}

WarmDisc::WarmDisc(const DiscModel& model, const MassProfile& spheres, const RadialGrid& grid,
                   double gravitationalConstant)
    : model_(model), rings_(ringCount) {
    const double g = gravitationalConstant;
    const double length = model.scaleLength;
    const SelfGravity selfGravity(model.scaleHeight / length);
    std::vector<double> omegaSquared(ringCount);
#pragma omp parallel for schedule(dynamic, 8)
    for (int n = 0; n < ringCount; ++n) {
        const RingForce own = selfGravity.at(ringRadius(n));
        const RingForce other =
            pullOfSpheres(spheres, grid, ringRadius(n) * length, model.scaleHeight);
        omegaSquared[n] = g * (model.mass / std::pow(length, 3) * own.angularSpeedSquared +
                               other.angularSpeedSquared);
        rings_[n].dispersion.z = std::sqrt(
            g * std::max(model.mass / length * own.verticalVirial + other.verticalVirial, 0.0));
    }

    std::vector<double> pressure(ringCount);
    for (int n = 0; n < ringCount; ++n) {
        const double kappaOverOmega = std::sqrt(std::max(4 + logSlope(omegaSquared, n), 0.5));
        const double surfaceDensity =
            model.mass / (2 * pi * square(length)) * std::exp(-ringRadius(n));
        Vec3d& sigma = rings_[n].dispersion;
        sigma.x = model.toomreQ * criticalDispersion(g * surfaceDensity,
                                                     kappaOverOmega * std::sqrt(omegaSquared[n]));
        sigma.y = sigma.x * kappaOverOmega / 2;
        pressure[n] = surfaceDensity * square(sigma.x);
    }

    for (int n = 0; n < ringCount; ++n) {
        Vec3d& sigma = rings_[n].dispersion;
        const double meanSquare = omegaSquared[n] * square(ringRadius(n) * length) +
                                  square(sigma.x) * (1 + logSlope(pressure, n));
        if (meanSquare < 0)
            impossibleShare_ += discMassWithin(ringRadius(n)) - discMassWithin(ringRadius(n - 1));
        // Where random motion alone supports a ring, the epicycle approximation has to give way.
        sigma.y = std::min(sigma.y, std::sqrt(std::max(meanSquare, 0.0)));
        rings_[n].rotation = std::sqrt(std::max(meanSquare - square(sigma.y), 0.0));
    }
}

PhasePoint WarmDisc::draw(double massFraction, RandomStream& random) const {
    const double radius = discRadiusEnclosing(massFraction * discMassWithin(outermost));
    const double place =
        std::clamp(ringCount * std::sqrt(radius / outermost) - 1, 0.0, ringCount - 1.001);
    const Ring& inner = rings_[static_cast<std::size_t>(place)];
    const Ring& outer = rings_[static_cast<std::size_t>(place) + 1];
    const double share = place - std::floor(place);
    const Vec3d sigma = inner.dispersion * (1 - share) + outer.dispersion * share;

    const PhasePoint alongX{
        .position = {radius * model_.scaleLength, 0,
                     model_.scaleHeight * std::atanh(2 * random.uniform() - 1)},
        .velocity = {sigma.x * random.normal(),
                     std::lerp(inner.rotation, outer.rotation, share) + sigma.y * random.normal(),
                     sigma.z * random.normal()}};
    return alongX.turned(Rotation::aboutZ(random.angle()));
}

}  // namespace pmsim
