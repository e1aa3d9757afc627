// The element-wise kernels of direct summation.
#pragma once

#include <cstdint>

#include "physics/conserved.hpp"
#include "physics/leapfrog.hpp"
#include "physics/pair_force.hpp"

namespace pmsim::direct {

/// Converts between the run's units and the scaled ones of a PairProblem.
template <class Real>
struct Scaling {
    Real length;  ///< A power of two, so that its choice changes no bit of a result.
    Real heaviest;
    Real acceleration;
    Real potential;

    [[nodiscard]] PMSIM_HD GravityOf<Real> restore(const GravityOf<Real>& scaled) const {
        return {scaled.acceleration * acceleration, scaled.potential * potential};
    }
};

template <class Real>
struct State {
    const Real* mass;
    Vec3<Real>* position;
    Vec3<Real>* velocity;
    PointMass<Real>* bodies;
    const GravityOf<Real>* scaledGravity;
    Scaling<Real> scaling;

    [[nodiscard]] PMSIM_HD GravityOf<Real> gravity(std::int64_t i) const {
        return scaling.restore(scaledGravity[i]);
    }
};

template <class Real>
struct ScaleBody {
    State<Real> state;

    PMSIM_HD void operator()(std::int64_t i) const {
        state.bodies[i] = {state.position[i] * state.scaling.length,
                           state.mass[i] / state.scaling.heaviest};
    }
};

template <class Real>
struct Kick {
    State<Real> state;
    Leap<Real> leap;

    PMSIM_HD void operator()(std::int64_t i) const {
        state.velocity[i] = leap.kick(state.velocity[i], state.gravity(i).acceleration);
    }
};

template <class Real>
struct KickAndDrift {
    State<Real> state;
    Leap<Real> leap;

    PMSIM_HD void operator()(std::int64_t i) const {
        Kick<Real>{state, leap}(i);
        state.position[i] = leap.drift(state.position[i], state.velocity[i]);
        ScaleBody<Real>{state}(i);
    }
};

template <class Real>
struct ConservedTerms {
    State<Real> state;

    PMSIM_HD Conserved operator()(std::int64_t i) const {
        return Conserved::of(state.mass[i], state.position[i].template as<double>(),
                             state.velocity[i].template as<double>(), state.gravity(i).potential);
    }
};

template <class Real>
struct SquaredAcceleration {
    State<Real> state;

    PMSIM_HD double operator()(std::int64_t i) const {
        const Vec3d acceleration = state.gravity(i).acceleration.template as<double>();
        return dot(acceleration, acceleration);
    }
};

}  // namespace pmsim::direct
