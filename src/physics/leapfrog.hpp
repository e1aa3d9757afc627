// Kick-drift-kick leapfrog. A step's closing kick needs the forces at its end, so steppers apply
// it together with the next step's opening kick, or earlier when output needs the velocities.
#pragma once

#include "core/host_device.hpp"

namespace pmsim {

/// What multiplies the acceleration or velocity in each part of one step.
struct StepFactors {
    double openingKick;
    double drift;
    double closingKick;

    static StepFactors newtonian(double dt) {
        return {.openingKick = dt / 2, .drift = dt, .closingKick = dt / 2};
    }
};

/// One pass over the particles: it closes the previous step, opens the next, and drifts.
/// `Vector` is a Vec3<Real> or one of its components.
template <class Real>
struct Leap {
    Real closingKick = 0;
    Real openingKick = 0;
    Real driftTime = 0;

    /// The kicks are rounded one by one, so the bits do not depend on whether output made the
    /// closing one early.
    template <class Vector>
    [[nodiscard]] PMSIM_HD Vector kick(const Vector& velocity, const Vector& acceleration) const {
        return (velocity + acceleration * closingKick) + acceleration * openingKick;
    }

    template <class Vector>
    [[nodiscard]] PMSIM_HD Vector drift(const Vector& position, const Vector& velocity) const {
        return position + velocity * driftTime;
    }
};

/// Remembers the closing kick that the velocities still lack.
template <class Real>
class PendingKick {
public:
    /// The pass that starts `step`.
    Leap<Real> begin(const StepFactors& step) {
        const Leap<Real> leap{.closingKick = factor_,
                              .openingKick = static_cast<Real>(step.openingKick),
                              .driftTime = static_cast<Real>(step.drift)};
        factor_ = static_cast<Real>(step.closingKick);
        return leap;
    }

    /// The pass that brings the velocities to the time of the positions.
    Leap<Real> close() { return begin({.openingKick = 0, .drift = 0, .closingKick = 0}); }

private:
    Real factor_ = 0;
};

}  // namespace pmsim
