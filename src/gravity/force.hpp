#pragma once

#include <memory>
#include <vector>

#include "core/interface.hpp"
#include "particles/particle_set.hpp"
#include "physics/gravity.hpp"
#include "physics/step_size.hpp"

namespace pmsim {

/// What forces and their integrator share on a device.
template <class Backend, class Real>
struct DeviceSystem {
    template <class... Arguments>
    explicit DeviceSystem(const Snapshot& start, const Arguments&... arguments)
        : particles(start, arguments...) {}

    ParticleSet<Backend, Real> particles;
    Backend::StageClock clock{};
};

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

template <class Real>
struct SquaredAccelerationOf {
    const GravityOf<Real>* gravity;

    PMSIM_HD double operator()(std::int64_t i) const { return gravity[i].squaredAcceleration(); }
};

/// One source of acceleration for the particles of a DeviceSystem. It never moves them. After
/// each drift, its integrator calls the first two members, and for an automatic step the third.
template <class Real>
class Force : public Interface {
public:
    /// Prepares its field for the particles where they now are. It may put them in another order.
    virtual void update(double /*time*/) {}

    /// Adds that field to every particle. It may be asked again, and then gives the same bits.
    virtual void addTo(const GravitySums<Real>& sums) = 0;

    virtual void limitStep(StepLimits& /*limits*/) {}
};

/// They are added up in this order.
template <class Real>
using Forces = std::vector<std::unique_ptr<Force<Real>>>;

}  // namespace pmsim
