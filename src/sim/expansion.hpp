#pragma once

#include <cmath>

#include "cosmology/comoving_step.hpp"
#include "physics/conserved.hpp"
#include "plan/schedule.hpp"

namespace pmsim {

/// What a run in an expanding universe needs besides: its steps' factors, and the balance of
/// energy that takes the place of conservation.
///
/// With the peculiar kinetic energy K and the potential energy W that the same comoving places
/// would have at a = 1, Layzer and Irvine's equation says that a^2 K + the integral of a dW is
/// constant. A single mesh gives W at every step for nothing. Adaptive ones take many short steps,
/// and find it only now and then.
class Expansion {
public:
    /// The last time that W was taken, and that integral up to then.
    struct Balance {
        double a;
        double potentialEnergy;
        double work;
    };

    Expansion(const Snapshot& start, const Schedule& schedule, const Balance& balance)
        : background_(start.cosmology.value(), start.units.value(), schedule.end.value()),
          scheme_(schedule.comoving.value()),
          balance_(balance) {}

    [[nodiscard]] StepFactors step(double from, double to) const {
        return comovingStep(background_, scheme_, from, to);
    }

    /// Since it was last taken, W is supposed to have followed the square of the growth, as it does
    /// while that is linear.
    [[nodiscard]] Balance balanceAt(double a, double potentialEnergy) const {
        const double from = balance_.a;
        if (a == from) return balance_;
        const auto squaredGrowth = [&](double at) { return square(background_.growth(at).first); };
        const double before = squaredGrowth(from);
        const double halfway =
            (squaredGrowth((from + a) / 2) - before) / (squaredGrowth(a) - before);
        const double meanA =
            a - (a - from) * (4 * halfway + 1) / 6;  // By parts, and Simpson's rule.
        return {a, potentialEnergy,
                balance_.work + meanA * (potentialEnergy - balance_.potentialEnergy)};
    }

    void take(double a, double potentialEnergy) { balance_ = balanceAt(a, potentialEnergy); }

    /// Peculiar energies and canonical momenta, from sums of the stored velocity.
    static Conserved physical(const Conserved& sums, double a) {
        return {.kinetic = a * sums.kinetic,
                .potential = sums.potential / a,
                .momentum = sums.momentum * std::pow(a, 1.5),
                .angularMomentum = sums.angularMomentum * std::pow(a, 1.5)};
    }

    [[nodiscard]] const Balance& balance() const { return balance_; }

private:
    Background background_;
    ComovingScheme scheme_;
    Balance balance_;
};

}  // namespace pmsim
