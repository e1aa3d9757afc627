#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "physics/mass_quantum.hpp"
#include "physics/step_size.hpp"
#include "stepper/direct_config.hpp"
#include "stepper/direct_kernels.hpp"
#include "stepper/reduction.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Leapfrog with the force summed over all pairs. Particles stay in input order. Between calls,
/// the accelerations are those of the current positions, and the velocities lack the pending kick.
template <class Backend, class Real>
class DirectStepper final : public Stepper {
public:
    DirectStepper(const DirectConfig& config, const Particles<Real>& particles)
        : DirectStepper(config, particles, MassRange::of(std::span(particles.mass))) {}

    void advance(const StepFactors& step) override {
        Backend::forEach(count_, direct::KickAndDrift<Real>{state(), pendingKick_.begin(step)});
        clock_.lap(Stage::Drift);
        sumPairs(std::exchange(measurementExpected_, false));
        clock_.lap(Stage::Pairs);
    }

    StageTimes advanceTimed(const StepFactors& step) override {
        clock_.start();
        advance(step);
        return clock_.stop();
    }

    void expectMeasurement() override { measurementExpected_ = true; }
    void wait() override { Backend::wait(); }

    double safeStep() override {
        double step = std::numeric_limits<double>::infinity();
        if (config_.softening > 0) {
            const double squared =
                reducer_(count_, direct::SquaredAcceleration<Real>{state()}, Largest{});
            step = stepForAcceleration(config_.softening, std::sqrt(squared));
        }
        if (config_.softening == 0 || fewBodies_) {
            synchronise();
            const Motions<Real> motions{velocity_.data(), scaling_.length,
                                        scaling_.acceleration * scaling_.length};
            step = std::min(step, stepForEncounters(summer_.closestEncounter(problem(), motions)));
        }
        return step;
    }

    Conserved measure() override {
        if (!hasPotential_) sumPairs(true);
        synchronise();
        return reducer_(count_, direct::ConservedTerms<Real>{state()}, Sum{});
    }

    void download(Snapshot& snapshot, const Fields& fields) override {
        if (fields.potential && !hasPotential_) sumPairs(true);
        synchronise();
        auto& host = std::get<Particles<Real>>(snapshot.particles);
        Backend::download(position_.data(), count_, host.position.data());
        Backend::download(velocity_.data(), count_, host.velocity.data());
        if (!fields.acceleration && !fields.potential) return;

        HostArray<GravityOf<Real>> scaled(count_);
        Backend::download(scaledGravity_.data(), count_, scaled.data());
        host.acceleration.resize(fields.acceleration ? count_ : 0);
        host.potential.resize(fields.potential ? count_ : 0);
        for (int i = 0; i < count_; ++i) {
            const GravityOf<Real> gravity = scaling_.restore(scaled[i]);
            if (fields.acceleration) host.acceleration[i] = gravity.acceleration;
            if (fields.potential) host.potential[i] = gravity.potential;
        }
    }

private:
    template <class T>
    using Array = Backend::template Array<T>;

    DirectStepper(const DirectConfig& config, const Particles<Real>& particles,
                  const MassRange& masses)
        : config_(config),
          count_(static_cast<int>(masses.count)),
          fewBodies_(masses.isFewBodySystem()),
          equalMasses_(masses.allEqual && masses.total > 0),
          scaling_(chooseScaling(config, particles, masses)),
          mass_(count_),
          position_(count_),
          velocity_(count_),
          bodies_(count_),
          scaledGravity_(count_),
          summer_(config, count_) {
        Backend::upload(particles.mass.data(), count_, mass_.data());
        Backend::upload(particles.position.data(), count_, position_.data());
        Backend::upload(particles.velocity.data(), count_, velocity_.data());
        Backend::forEach(count_, direct::ScaleBody<Real>{state()});
        sumPairs(true);
    }

    static direct::Scaling<Real> chooseScaling(const DirectConfig& config,
                                               const Particles<Real>& particles,
                                               const MassRange& masses) {
        double size = config.softening;
        for (const Vec3<Real>& position : particles.position) {
            size += norm((position - particles.position[0]).template as<double>()) /
                    static_cast<double>(masses.count);
        }
        const double length = size > 0 ? std::ldexp(1.0, -std::ilogb(size)) : 1;
        const double heaviest = masses.total > 0 ? masses.heaviest : 1;
        const double potential = config.gravitationalConstant * heaviest * length;
        return {.length = static_cast<Real>(length),
                .heaviest = static_cast<Real>(heaviest),
                .acceleration = static_cast<Real>(potential * length),
                .potential = static_cast<Real>(potential)};
    }

    direct::State<Real> state() {
        return {mass_.data(),   position_.data(),      velocity_.data(),
                bodies_.data(), scaledGravity_.data(), scaling_};
    }

    PairProblem<Real> problem() {
        const Real softening = static_cast<Real>(config_.softening) * scaling_.length;
        return {bodies_.data(), count_, softening * softening, equalMasses_};
    }

    /// The accelerations have the same bits with and without the potential.
    void sumPairs(bool withPotential) {
        summer_.sum(problem(), withPotential, scaledGravity_.data());
        hasPotential_ = withPotential;
    }

    void synchronise() {
        const Leap<Real> leap = pendingKick_.close();
        if (leap.closingKick != 0) Backend::forEach(count_, direct::Kick<Real>{state(), leap});
    }

    DirectConfig config_;
    int count_;
    bool fewBodies_;
    bool equalMasses_;
    direct::Scaling<Real> scaling_;
    Array<Real> mass_;
    Array<Vec3<Real>> position_;
    Array<Vec3<Real>> velocity_;
    Array<PointMass<Real>> bodies_;
    Array<GravityOf<Real>> scaledGravity_;

    Backend::template PairSummer<Real> summer_;
    Backend::Reducer reducer_;
    Backend::StageClock clock_;
    PendingKick<Real> pendingKick_;
    bool hasPotential_ = false;
    bool measurementExpected_ = false;
};

}  // namespace pmsim
