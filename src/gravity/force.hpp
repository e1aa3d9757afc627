#pragma once

#include <memory>
#include <vector>

#include "core/interface.hpp"
#include "gravity/gravity_sums.hpp"
#include "particles/particle_set.hpp"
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
