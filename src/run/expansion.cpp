#include "run/expansion.hpp"

#include <cmath>
#include <utility>

namespace pmsim {

Expansion::Expansion(const Job& job, const Schedule& schedule, Stepper& stepper, double work)
    : background_(job.input.snapshot.cosmology.value(), job.units, schedule.end.value()),
      integrator_(job.settings.time.integrator.value()),
      a_(job.input.snapshot.time),
      potentialEnergy_(stepper.meshEnergy()),
      work_(work) {}

StepFactors Expansion::stepTo(double a) const {
    return comovingStep(background_, integrator_, a_, a);
}

/// Within a step, W is taken to follow the square of the growth, as it does while that is linear.
void Expansion::afterStep(Stepper& stepper, double a) {
    const auto squaredGrowth = [&](double at) { return square(background_.growth(at).first); };
    const double before = squaredGrowth(a_);
    const double halfway = (squaredGrowth((a_ + a) / 2) - before) / (squaredGrowth(a) - before);
    const double meanA = a - (a - a_) * (4 * halfway + 1) / 6;  // By parts, and Simpson's rule.
    const double energy = stepper.meshEnergy();
    work_ += meanA * (energy - std::exchange(potentialEnergy_, energy));
    a_ = a;
}

Conserved Expansion::physical(const Conserved& sums, double a) {
    return {.kinetic = a * sums.kinetic,
            .potential = sums.potential / a,
            .momentum = sums.momentum * std::pow(a, 1.5),
            .angularMomentum = sums.angularMomentum * std::pow(a, 1.5)};
}

}  // namespace pmsim
