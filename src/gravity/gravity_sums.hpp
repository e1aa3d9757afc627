#pragma once

#include <cstdint>

#include "physics/gravity.hpp"

namespace pmsim {

/// The gravity on each particle, in their present order, to which a force adds its own.
template <class Real>
struct GravitySums {
    GravityOf<Real>* gravity;
    double* energy;  ///< Per unit mass. Null if potentials are not wanted.
    bool isEmpty;    ///< Nothing has been stored yet.

    [[nodiscard]] PMSIM_HD GravityOf<Real> soFar(std::int64_t i) const {
        return isEmpty ? GravityOf<Real>{} : gravity[i];
    }

    /// `ownEnergy` is half the potential of a force between particles, and else all of it.
    PMSIM_HD void store(std::int64_t i, const GravityOf<Real>& sum, double ownEnergy) const {
        gravity[i] = sum;
        if (energy != nullptr) energy[i] = (isEmpty ? 0 : energy[i]) + ownEnergy;
    }

    PMSIM_HD void add(std::int64_t i, const GravityOf<Real>& own, double ownEnergy) const {
        store(i, soFar(i) += own, ownEnergy);
    }
};

}  // namespace pmsim
