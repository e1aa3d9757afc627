#include "cosmology/background.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace pmsim {
namespace {

/// Fourth-order Runge-Kutta is then good to 1e-9.
constexpr double logStep = 1.0 / 256;

}  // namespace

Background::Background(const Cosmology& cosmology, const Units& units, double latest)
    : cosmology_(cosmology),
      hubbleConstant_(units.hubbleConstant()),
      gravitationalConstant_(units.gravitationalConstant),
      growth_{{earliest, earliest, -3 * square(earliest) / 7, -6 * square(earliest) / 7}} {
    const double earlyMatter =
        cosmology.omegaMatter / std::pow(earliest, 3) / expansionSquared(earliest);
    if (const bool dominates = std::abs(earlyMatter - 1) < 0.05; !dominates) {
        throw InputError(
            "Matter does not dominate this universe early on. Check Omega_m, and that w0 + wa is "
            "well below 0.");
    }
    for (int n = 0; n * logStep < std::log(latest / earliest); ++n) {
        const double logA = std::log(earliest) + n * logStep;
        if (const double next = std::exp(logA + logStep); expansionSquared(next) <= 0) {
            throw InputError(
                "This universe stops expanding at a = {:.3g}. Check Omega_m and Omega_Lambda.",
                next);
        }
        growth_.push_back(stepped(growth_.back(), logA, logStep));
    }
}

double Background::hubbleRate(double a) const {
    return hubbleConstant_ * std::sqrt(expansionSquared(a));
}

Growth Background::growth(double a) const {
    const double place = std::log(a / earliest) / logStep;
    const double node = std::clamp(std::round(place), 0.0, static_cast<double>(growth_.size() - 1));
    const State state = stepped(growth_[static_cast<std::size_t>(node)],
                                std::log(earliest) + node * logStep, (place - node) * logStep);
    return {state[0], state[1], state[2], state[3]};
}

double Background::pullPerDisplacement() const {
    return 1.5 * cosmology_.omegaMatter * square(hubbleConstant_);
}

double Background::meanDensity() const {
    return pullPerDisplacement() / (4 * std::numbers::pi * gravitationalConstant_);
}

double Background::velocityPerRate(double a) const {
    return std::sqrt(a) * hubbleRate(a);
}

/// With w = w0 + wa (1 - a).
double Background::darkEnergy(double a) const {
    return cosmology_.omegaLambda * std::pow(a, -3 * (1 + cosmology_.w0 + cosmology_.wa)) *
           std::exp(-3 * cosmology_.wa * (1 - a));
}

double Background::expansionSquared(double a) const {
    const double curvature = 1 - cosmology_.omegaMatter - cosmology_.omegaLambda;
    return (cosmology_.omegaMatter / a + curvature) / square(a) + darkEnergy(a);
}

Background::State Background::stepped(const State& state, double logA, double step) const {
    const auto slopeAt = [&](const State& y, double offset) -> State {
        const double a = std::exp(logA + offset);
        const double matter = cosmology_.omegaMatter / (a * a * a) / expansionSquared(a);
        const double dark = darkEnergy(a) / expansionSquared(a);
        const double w = cosmology_.w0 + cosmology_.wa * (1 - a);
        const double drag = 1 - (matter + (1 + 3 * w) * dark) / 2;  // 2 + d log H / d log a.
        return {y[1], 1.5 * matter * y[0] - drag * y[1], y[3],
                1.5 * matter * (y[2] - square(y[0])) - drag * y[3]};
    };
    const auto moved = [](State y, const State& slope, double length) {
        for (std::size_t n = 0; n < y.size(); ++n) y[n] += length * slope[n];
        return y;
    };
    const State k1 = slopeAt(state, 0);
    const State k2 = slopeAt(moved(state, k1, step / 2), step / 2);
    const State k3 = slopeAt(moved(state, k2, step / 2), step / 2);
    const State k4 = slopeAt(moved(state, k3, step), step);
    return moved(moved(moved(moved(state, k1, step / 6), k2, step / 3), k3, step / 3), k4,
                 step / 6);
}

}  // namespace pmsim
