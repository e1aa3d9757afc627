#pragma once

#include <cmath>
#include <cstdint>

#include "gravity/direct/ring_summer.hpp"
#include "gravity/force.hpp"

namespace pmsim {

namespace direct {

/// Converts between the run's units and the scaled ones of a PairProblem.
template <class Real>
struct Scaling {
    Real length;  ///< A power of two, so that its choice changes no bit of a result.
    Real heaviest;
    Real acceleration;
    Real potential;

    static Scaling of(const DirectConfig& config, const Snapshot& start, const MassRange& masses) {
        const auto& positions = std::get<Particles<Real>>(start.particles).position;
        const Vec3<Real> first =
            start.ranks.fromRoot(start.ranks.isRoot() ? positions[0] : Vec3<Real>{});
        double distances = 0;
        for (const Vec3<Real>& position : positions)
            distances += norm((position - first).template as<double>());
        const double size =
            config.softening + start.ranks.sum(distances) / static_cast<double>(masses.count);
        const double length = size > 0 ? std::ldexp(1.0, -std::ilogb(size)) : 1;
        const double heaviest = masses.total > 0 ? masses.heaviest : 1;
        const double potential = config.gravitationalConstant * heaviest * length;
        return {static_cast<Real>(length), static_cast<Real>(heaviest),
                static_cast<Real>(potential * length), static_cast<Real>(potential)};
    }
};

template <class Real>
struct ScaleBody {
    ParticleViewOf<Real> particles;
    Scaling<Real> scaling;
    PointMass<Real>* bodies;

    PMSIM_HD void operator()(std::int64_t i) const {
        bodies[i] = {particles.position.load(i) * scaling.length,
                     particles.massOf(i) / scaling.heaviest};
    }
};

template <class Real>
struct Add {
    const GravityOf<Real>* scaled;
    Scaling<Real> scaling;
    GravitySums<Real> sums;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Real potential = scaled[i].potential * scaling.potential;
        sums.add(i, {scaled[i].acceleration * scaling.acceleration, potential},
                 double{potential} / 2);
    }
};

}  // namespace direct

/// Gravity summed over all pairs, with open boundaries.
template <class Backend, class Real>
class DirectForce final : public Force<Real> {
public:
    DirectForce(DeviceSystem<Backend, Real>& system, const DirectConfig& config,
                const Snapshot& start)
        : system_(system),
          count_(static_cast<int>(start.held().count)),
          scaling_(direct::Scaling<Real>::of(config, start, system.particles.masses())),
          softening_(static_cast<Real>(config.softening) * scaling_.length),
          bodies_(count_),
          velocities_(count_),
          scaledGravity_(count_),
          summer_(config, count_, start.ranks) {}

    /// The accelerations have the same bits with and without the potential. For a few thousand
    /// bodies the launches cost more than the pairs, so they are replayed as one.
    void addTo(const GravitySums<Real>& sums) override {
        const auto work = [this, sums] {
            Backend::forEach(count_, direct::ScaleBody<Real>{system_.particles.view(), scaling_,
                                                             bodies_.data()});
            summer_.sum(problem(), sums.energy != nullptr, scaledGravity_.data());
            Backend::forEach(count_, direct::Add<Real>{scaledGravity_.data(), scaling_, sums});
        };
        if (system_.particles.ranks().alone()) {
            auto& [recordedFor, routine] = routines_[sums.energy != nullptr ? 1 : 0];
            if (std::exchange(recordedFor, sums.gravity) != sums.gravity)
                routine = typename Backend::Routine(work);
            routine();
        } else {
            work();
        }
        system_.clock.lap(Stage::Pairs);
    }

    void limitStep(StepLimits& limits) override {
        if (!limits.followsEncounters) return;
        Backend::forEach(
            count_, shuffle::Collect<VectorColumnsOf<Real>, Vec3<Real>>{
                        system_.particles.view().velocity, nullptr, 0, count_, velocities_.data()});
        const Motions<Real> motions{velocities_.data(), scaling_.length,
                                    scaling_.acceleration * scaling_.length};
        limits.noteEncounter(
            summer_.closestEncounter(problem(), motions, system_.particles.reducer()));
    }

private:
    PairProblem<Real> problem() {
        const MassRange& masses = system_.particles.masses();
        return {bodies_.data(), count_, softening_ * softening_,
                masses.allEqual && masses.total > 0};
    }

    DeviceSystem<Backend, Real>& system_;
    int count_;
    direct::Scaling<Real> scaling_;
    Real softening_;  ///< Scaled.
    ArrayOn<Backend, PointMass<Real>> bodies_;
    ArrayOn<Backend, Vec3<Real>> velocities_;
    ArrayOn<Backend, GravityOf<Real>> scaledGravity_;
    RingSummer<Backend, Real> summer_;
    /// Without the potential and with it, and where each stores its sums.
    std::array<std::pair<const GravityOf<Real>*, typename Backend::Routine>, 2> routines_{};
};

}  // namespace pmsim
