#include "sim/expansion.hpp"

#include <cmath>
#include <utility>

namespace pmsim {

Expansion::Expansion(const Snapshot& start, const Schedule& schedule, double potentialEnergy,
                     double work)
    : background_(start.cosmology.value(), start.units.value(), schedule.end.value()),
      scheme_(schedule.comoving.value()),
      a_(start.time),
      potentialEnergy_(potentialEnergy),
      work_(work) {}

StepFactors Expansion::stepTo(double a) const {
    return comovingStep(background_, scheme_, a_, a);
}

/// Within a step, W is taken to follow the square of the growth, as it does while that is linear.
void Expansion::afterStep(double a, double potentialEnergy) {
    const auto squaredGrowth = [&](double at) { return square(background_.growth(at).first); };
    const double before = squaredGrowth(a_);
    const double halfway = (squaredGrowth((a_ + a) / 2) - before) / (squaredGrowth(a) - before);
    const double meanA = a - (a - a_) * (4 * halfway + 1) / 6;  // By parts, and Simpson's rule.
    work_ += meanA * (potentialEnergy - std::exchange(potentialEnergy_, potentialEnergy));
    a_ = a;
}

Conserved Expansion::physical(const Conserved& sums, double a) {
    return {.kinetic = a * sums.kinetic,
            .potential = sums.potential / a,
            .momentum = sums.momentum * std::pow(a, 1.5),
            .angularMomentum = sums.angularMomentum * std::pow(a, 1.5)};
}

}  // namespace pmsim
