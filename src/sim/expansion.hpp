#pragma once

#include <cmath>
#include <utility>

#include "cosmology/comoving_step.hpp"
#include "physics/conserved.hpp"
#include "plan/schedule.hpp"

namespace pmsim {

/// What a run in an expanding universe needs besides: its steps' factors, and the balance of
/// energy that takes the place of conservation.
///
/// With the peculiar kinetic energy K and the potential energy W that the same comoving places
/// would have at a = 1, Layzer and Irvine's equation says that a^2 K + the integral of a dW is
/// constant. The solver gives W at every step for nothing.
class Expansion {
public:
    /// `work` is that integral so far.
    Expansion(const Snapshot& start, const Schedule& schedule, double potentialEnergy, double work)
        : background_(start.cosmology.value(), start.units.value(), schedule.end.value()),
          scheme_(schedule.comoving.value()),
          a_(start.time),
          potentialEnergy_(potentialEnergy),
          work_(work) {}

    [[nodiscard]] StepFactors stepTo(double a) const {
        return comovingStep(background_, scheme_, a_, a);
    }

    /// Within a step, W is taken to follow the square of the growth, as it does while that is
    /// linear.
    void afterStep(double a, double potentialEnergy) {
        const auto squaredGrowth = [&](double at) { return square(background_.growth(at).first); };
        const double before = squaredGrowth(a_);
        const double halfway = (squaredGrowth((a_ + a) / 2) - before) / (squaredGrowth(a) - before);
        const double meanA = a - (a - a_) * (4 * halfway + 1) / 6;  // By parts, and Simpson's rule.
        work_ += meanA * (potentialEnergy - std::exchange(potentialEnergy_, potentialEnergy));
        a_ = a;
    }

    /// Peculiar energies and canonical momenta, from sums of the stored velocity.
    static Conserved physical(const Conserved& sums, double a) {
        return {.kinetic = a * sums.kinetic,
                .potential = sums.potential / a,
                .momentum = sums.momentum * std::pow(a, 1.5),
                .angularMomentum = sums.angularMomentum * std::pow(a, 1.5)};
    }

    [[nodiscard]] double work() const { return work_; }

private:
    Background background_;
    ComovingScheme scheme_;
    double a_;
    double potentialEnergy_;
    double work_;
};

}  // namespace pmsim
