// The element-wise kernels of direct summation.
#pragma once

#include <cstdint>

#include "physics/conserved.hpp"
#include "physics/external_field.hpp"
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
    const GravityOf<Real>* scaledGravity;  ///< Null if the bodies do not pull on each other.
    Scaling<Real> scaling;
    const GravityOf<Real>* externalGravity;  ///< Null if there is none.

    [[nodiscard]] PMSIM_HD GravityOf<Real> gravity(std::int64_t i) const {
        if (scaledGravity == nullptr)
            return externalGravity != nullptr ? externalGravity[i] : GravityOf<Real>{};
        GravityOf<Real> sum = scaling.restore(scaledGravity[i]);
        if (externalGravity != nullptr) sum += externalGravity[i];
        return sum;
    }

    /// Per unit mass. Two bodies share the energy of their pair.
    [[nodiscard]] PMSIM_HD double energy(std::int64_t i) const {
        const double pairs =
            scaledGravity != nullptr ? scaling.restore(scaledGravity[i]).potential : 0;
        return pairs / 2 + (externalGravity != nullptr ? externalGravity[i].potential : 0);
    }
};

template <class Real>
struct FeelExternal {
    ExternalField<Real> field;
    const Vec3<Real>* position;
    GravityOf<Real>* gravity;

    PMSIM_HD void operator()(std::int64_t i) const { gravity[i] = field.gravityAt(position[i]); }
};

template <class Real>
struct OrbitalRateSquared {
    ExternalField<Real> field;
    const Vec3<Real>* position;

    PMSIM_HD double operator()(std::int64_t i) const {
        return field.orbitalRateSquared(position[i]);
    }
};

template <class Real>
struct StoreGravity {
    State<Real> state;
    GravityOf<Real>* gravity;

    PMSIM_HD void operator()(std::int64_t i) const { gravity[i] = state.gravity(i); }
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
    bool byCount;  ///< Tracers alone count as of unit mass, so that their sums mean something.

    PMSIM_HD Conserved operator()(std::int64_t i) const {
        return Conserved::of(byCount ? 1 : state.mass[i], state.position[i].template as<double>(),
                             state.velocity[i].template as<double>(), state.energy(i));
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
