// The kick and the drift, which every integrator and kernel takes from here.
#pragma once

#include "core/arithmetic.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// A kick takes the velocity v to `keep` v + `push` a. Only an expanding universe keeps less
/// than 1.
template <class Real>
struct KickFactors {
    Real push = 0;
    Real keep = 1;

    [[nodiscard]] PMSIM_HD Real operator()(Real velocity, Real acceleration) const {
        return mulAdd(velocity, keep, acceleration * push);
    }

    template <class Other>
    [[nodiscard]] KickFactors<Other> as() const {
        return {static_cast<Other>(push), static_cast<Other>(keep)};
    }
};

struct StepFactors {
    KickFactors<double> openingKick{};
    double drift = 0;  ///< What multiplies the velocity between the kicks.
    KickFactors<double> closingKick{};
    double endTime = 0;  ///< Matters only to external potentials that move.

    static StepFactors newtonian(double dt, double endTime = 0) {
        return {.openingKick = {dt / 2}, .drift = dt, .closingKick = {dt / 2}, .endTime = endTime};
    }
};

/// One pass over the particles: it closes the previous step, opens the next, and drifts.
template <class Real>
struct Leap {
    KickFactors<Real> closingKick{};
    KickFactors<Real> openingKick{};
    Real driftTime = 0;

    /// The kicks are rounded one by one, so the bits do not depend on whether output made the
    /// closing one early.
    [[nodiscard]] PMSIM_HD Real kick(Real velocity, Real acceleration) const {
        return openingKick(closingKick(velocity, acceleration), acceleration);
    }

    [[nodiscard]] PMSIM_HD Vec3<Real> kick(const Vec3<Real>& v, const Vec3<Real>& a) const {
        return {kick(v.x, a.x), kick(v.y, a.y), kick(v.z, a.z)};
    }

    [[nodiscard]] PMSIM_HD Vec3<Real> drift(const Vec3<Real>& position,
                                            const Vec3<Real>& velocity) const {
        return position + velocity * driftTime;
    }

    [[nodiscard]] bool changesAnything() const {
        return closingKick.push != 0 || openingKick.push != 0 || driftTime != 0;
    }
};

}  // namespace pmsim
