#pragma once

#include "cosmology/comoving_step.hpp"
#include "run/job.hpp"
#include "run/timeline.hpp"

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
    Expansion(const Job& job, const Schedule& schedule, Stepper& stepper, double work);

    [[nodiscard]] StepFactors stepTo(double a) const;
    void afterStep(Stepper& stepper, double a);

    /// Peculiar energies and canonical momenta, from a stepper's sums of the stored velocity.
    static Conserved physical(const Conserved& sums, double a);

    /// a^2 K, from those.
    static double heldBy(const Conserved& physical, double a) { return a * a * physical.kinetic; }

    [[nodiscard]] double work() const { return work_; }

private:
    Background background_;
    Integrator integrator_;
    double a_;
    double potentialEnergy_;
    double work_;
};

}  // namespace pmsim
