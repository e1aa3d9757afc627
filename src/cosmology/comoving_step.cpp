#include "cosmology/comoving_step.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include <algorithm>
#include <cmath>

namespace pmsim {
namespace {

/// The momentum p = a^2 dx/dt changes at the rate g / a, and is a^1.5 times the stored velocity.
StepFactors leapfrog(const Background& background, double from, double to) {
    const auto timeOver = [&](int power, double start, double end) {
        return boost::math::quadrature::gauss<double, 15>::integrate(
            [&](double logA) {
                return std::exp(-power * logA) / background.hubbleRate(std::exp(logA));
            },
            std::log(start), std::log(end));
    };
    const double middle = (from + to) / 2;
    const double before = std::pow(from, 1.5);
    const double after = std::pow(to, 1.5);
    return {.openingKick = {.push = timeOver(1, from, middle) / before},
            .drift = timeOver(2, from, to) * before,
            .closingKick = {.push = timeOver(1, middle, to) / after, .keep = before / after},
            .endTime = to};
}

/// With the growth D as the time, a kick takes v = dx/dD to share v + (1 - share) g / (4 pi G rho
/// D). Any share keeps a Zel'dovich orbit exactly, so an integrator is a choice of the two shares.
struct GrowthTime {
    Growth growth;
    double velocityPerSlope;  ///< The stored velocity over dx/dD.
    double momentumPerSlope;

    GrowthTime(const Background& background, double a)
        : growth(background.growth(a)),
          velocityPerSlope(background.velocityPerRate(a) * growth.firstRate),
          momentumPerSlope(velocityPerSlope * std::pow(a, 1.5)) {}

    // On a second-order orbit, the multiples of psi2 in v and in the acceleration's term.
    [[nodiscard]] double secondOrderSlope() const { return growth.secondRate / growth.firstRate; }
    [[nodiscard]] double secondOrderPull() const {
        return growth.second / growth.first - growth.first;
    }
};

}  // namespace

StepFactors comovingStep(const Background& background, ComovingScheme integrator, double from,
                         double to) {
    if (integrator == ComovingScheme::Leapfrog) return leapfrog(background, from, to);

    const GrowthTime start(background, from);
    const GrowthTime end(background, to);
    const double grown = end.growth.first - start.growth.first;
    double opening = 0;
    double closing = 0;
    if (integrator == ComovingScheme::FastPm) {
        const GrowthTime middle(background, (from + to) / 2);
        opening = start.momentumPerSlope / middle.momentumPerSlope;
        closing = middle.momentumPerSlope / end.momentumPerSlope;
    } else {
        // The drift follows the chord of the second-order orbit, and the kicks join its tangents.
        // A step that more than doubles D would overshoot for that, and magnify any error in the
        // force. It gives up a little of the small second order there.
        const double chord =
            std::max((end.growth.second - start.growth.second) / grown, start.secondOrderPull());
        opening = (chord - start.secondOrderPull()) /
                  (start.secondOrderSlope() - start.secondOrderPull());
        closing =
            (end.secondOrderSlope() - end.secondOrderPull()) / (chord - end.secondOrderPull());
    }
    const auto push = [&](const GrowthTime& at, double share) {
        return (1 - share) * at.velocityPerSlope /
               (background.pullPerDisplacement() * at.growth.first);
    };
    return {.openingKick = {.push = push(start, opening), .keep = opening},
            .drift = grown / start.velocityPerSlope,
            .closingKick = {.push = push(end, closing),
                            .keep = closing * end.velocityPerSlope / start.velocityPerSlope},
            .endTime = to};
}

}  // namespace pmsim
