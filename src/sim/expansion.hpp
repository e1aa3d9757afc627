#pragma once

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
    Expansion(const Snapshot& start, const Schedule& schedule, double potentialEnergy, double work);

    [[nodiscard]] StepFactors stepTo(double a) const;
    void afterStep(double a, double potentialEnergy);

    /// Peculiar energies and canonical momenta, from sums of the stored velocity.
    static Conserved physical(const Conserved& sums, double a);

    [[nodiscard]] double work() const { return work_; }

private:
    Background background_;
    ComovingScheme scheme_;
    double a_;
    double potentialEnergy_;
    double work_;
};

}  // namespace pmsim
