#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "gravity/force.hpp"
#include "integrate/integrator.hpp"

namespace pmsim {

template <class Real, class ForceReal>
struct AccelerationOf {
    const GravityOf<ForceReal>* gravity;

    [[nodiscard]] PMSIM_HD Vec3<Real> load(std::int64_t i) const {
        return gravity[i].acceleration.template as<Real>();
    }
};

template <class ForceReal>
struct PotentialOf {
    const GravityOf<ForceReal>* gravity;

    [[nodiscard]] PMSIM_HD ForceReal load(std::int64_t i) const { return gravity[i].potential; }
};

/// What every leapfrog shares. A step's closing kick needs the forces at its end, so it waits for
/// the next step's pass over the particles, unless someone looks at them first.
template <class Backend, class Real>
class KickDriftKick : public Integrator {
public:
    using System = DeviceSystem<Backend, Real>;

    StageTimes advance(const StepFactors& step, const StepNeeds& needs) final {
        if (needs.stageTimes) system_->clock.start();
        const Leap<Real> leap{closingKick_.value_or(KickFactors<Real>{}),
                              step.openingKick.as<Real>(), static_cast<Real>(step.drift)};
        closingKick_ = step.closingKick.as<Real>();
        forgetSums();
        leapAndUpdate(leap, step.endTime, needs.potential);
        return needs.stageTimes ? system_->clock.stop() : StageTimes{};
    }

    void wait() final { Backend::wait(); }

    DeviceParticles& particles() final {
        synchronise();
        return system_->particles;
    }

    Conserved conserved() final {
        if (!sums_) noteSums(kickAndSum(takeClosingKick()));
        return sums_.value();
    }

protected:
    explicit KickDriftKick(std::unique_ptr<System> system) : system_(std::move(system)) {}

    /// Kicks, drifts, and finds the forces at the new positions, where it is then `time`.
    virtual void leapAndUpdate(const Leap<Real>& leap, double time, bool withPotential) = 0;

    /// These two are given a leap that only kicks. The sums are this rank's, in the set's unit of
    /// mass.
    virtual void kick(const Leap<Real>& closing) = 0;
    virtual Conserved kickAndSum(const Leap<Real>& closing) = 0;

    void synchronise() {
        if (closingKick_) kick(takeClosingKick());
    }

    Leap<Real> takeClosingKick() {
        return {std::exchange(closingKick_, std::nullopt).value_or(KickFactors<Real>{})};
    }

    void noteSums(const Conserved& own) { sums_ = set().ranks().sum(own) * set().massUnit(); }
    void forgetSums() { sums_.reset(); }

    template <class ForceReal>
    void download(const GravityOf<ForceReal>* gravity, Snapshot& snapshot, const Fields& fields) {
        auto& host = std::get<Particles<Real>>(snapshot.particles);
        if (fields.acceleration)
            set().download(AccelerationOf<Real, ForceReal>{gravity}, host.acceleration);
        if (fields.potential) set().download(PotentialOf<ForceReal>{gravity}, host.potential);
    }

    System& system() { return *system_; }
    ParticleSet<Backend, Real>& set() { return system_->particles; }

private:
    std::unique_ptr<System> system_;
    std::optional<KickFactors<Real>> closingKick_;  ///< Which the velocities still lack.
    std::optional<Conserved> sums_;
};

}  // namespace pmsim
