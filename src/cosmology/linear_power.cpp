#include "cosmology/linear_power.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"

namespace pmsim {
namespace {

/// The symbols and equation numbers are the paper's. Here k is in 1/Mpc.
class EisensteinHu {
public:
    explicit EisensteinHu(const PrimordialUniverse& universe)
        : baryons_(universe.omegaBaryon / universe.omegaMatter) {
        using std::pow;
        const double theta = 2.7255 / 2.7;
        const double m = universe.omegaMatter * square(universe.hubble);
        const double b = m * baryons_;

        // Equations 2 to 7.
        const double zEquality = 2.5e4 * m / pow(theta, 4);
        kEquality_ = 0.0746 * m / square(theta);
        const double zDrag = 1291 * pow(m, 0.251) / (1 + 0.659 * pow(m, 0.828)) *
                             (1 + 0.313 * pow(m, -0.419) * (1 + 0.607 * pow(m, 0.674)) *
                                      pow(b, 0.238 * pow(m, 0.223)));
        const double rEquality = 31.5e3 * b / pow(theta, 4) / zEquality;
        const double rDrag = 31.5e3 * b / pow(theta, 4) / (1 + zDrag);
        soundHorizon_ = 2 / (3 * kEquality_) * std::sqrt(6 / rEquality) *
                        std::log((std::sqrt(1 + rDrag) + std::sqrt(rDrag + rEquality)) /
                                 (1 + std::sqrt(rEquality)));
        kSilk_ = 1.6 * pow(b, 0.52) * pow(m, 0.73) * (1 + pow(10.4 * m, -0.95));

        // Equations 11 and 12.
        alphaC_ = pow(pow(46.9 * m, 0.67) * (1 + pow(32.1 * m, -0.532)), -baryons_) *
                  pow(pow(12 * m, 0.424) * (1 + pow(45 * m, -0.582)), -pow(baryons_, 3));
        betaC_ = 1 / (1 + 0.944 / (1 + pow(458 * m, -0.708)) *
                              (pow(1 - baryons_, pow(0.395 * m, -0.0266)) - 1));

        // Equations 14, 15, 23 and 24.
        const double y = zEquality / (1 + zDrag);
        const double root = std::sqrt(1 + y);
        alphaB_ = 2.07 * kEquality_ * soundHorizon_ * pow(1 + rDrag, -0.75) * y *
                  (-6 * root + (2 + 3 * y) * std::log((root + 1) / (root - 1)));
        betaNode_ = 8.41 * pow(m, 0.435);  // NOLINT(modernize-use-std-numbers): not log10(e).
        betaB_ = 0.5 + baryons_ + (3 - 2 * baryons_) * std::hypot(17.2 * m, 1.0);
    }

    /// Equations 16 to 18, 21 and 22.
    [[nodiscard]] double transfer(double k) const {
        const double ks = k * soundHorizon_;
        const double cold = std::lerp(pressureless(k, alphaC_, betaC_), pressureless(k, 1, betaC_),
                                      1 / (1 + std::pow(ks / 5.4, 4)));
        const double phase = ks / std::cbrt(1 + std::pow(betaNode_ / ks, 3));
        const double baryonic =
            (pressureless(k, 1, 1) / (1 + square(ks / 5.2)) +
             alphaB_ / (1 + std::pow(betaB_ / ks, 3)) * std::exp(-std::pow(k / kSilk_, 1.4))) *
            std::sin(phase) / phase;
        return std::lerp(cold, baryonic, baryons_);
    }

private:
    /// Equations 10, 19 and 20.
    [[nodiscard]] double pressureless(double k, double alpha, double beta) const {
        const double q = k / (13.41 * kEquality_);
        const double logarithm = std::log(std::numbers::e + 1.8 * beta * q);
        return logarithm /
               (logarithm + (14.2 / alpha + 386 / (1 + 69.9 * std::pow(q, 1.08))) * q * q);
    }

    double baryons_;  ///< As a share of the matter.
    double kEquality_, soundHorizon_, kSilk_;
    double alphaC_, betaC_, alphaB_, betaB_, betaNode_;
};

}  // namespace

LinearPower::LinearPower(std::span<const PowerSample> samples) {
    for (const auto& [k, power] : samples) {
        logK_.push_back(std::log(k));
        logPower_.push_back(std::log(power));
    }
}

double LinearPower::operator()(double k) const {
    const double logK = std::log(k);
    const auto above = std::upper_bound(logK_.begin() + 1, logK_.end() - 1, logK) - logK_.begin();
    return std::exp(std::lerp(logPower_[above - 1], logPower_[above],
                              (logK - logK_[above - 1]) / (logK_[above] - logK_[above - 1])));
}

double LinearPower::leastK() const {
    return std::exp(logK_.front());
}

double LinearPower::mostK() const {
    return std::exp(logK_.back());
}

double LinearPower::sigma8() const {
    constexpr int steps = 20'000;
    const double step = (std::max(logK_.back(), std::numbers::ln2) - logK_.front()) / steps;
    double variance = 0;
    for (int n = 0; n < steps; ++n) {
        const double k = std::exp(logK_.front() + (n + 0.5) * step);
        const double x = 8 * k;
        const double window = x < 1e-3 ? 1 : 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
        variance += k * k * k * (*this)(k)*square(window) * step;
    }
    return std::sqrt(variance / 2) / std::numbers::pi;
}

LinearPower eisensteinHuPower(const PrimordialUniverse& universe) {
    constexpr int perDecade = 400;
    const EisensteinHu fit(universe);
    std::vector<PowerSample> samples;
    for (int n = -6 * perDecade; n <= 7 * perDecade; ++n) {
        const double k = std::pow(10, static_cast<double>(n) / perDecade);
        samples.push_back(
            {k, std::pow(k, universe.spectralIndex) * square(fit.transfer(k * universe.hubble))});
    }
    return LinearPower(samples);
}

}  // namespace pmsim
