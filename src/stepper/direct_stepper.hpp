#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "physics/mass_quantum.hpp"
#include "physics/step_size.hpp"
#include "stepper/direct_config.hpp"
#include "stepper/direct_kernels.hpp"
#include "stepper/reduction.hpp"
#include "stepper/ring_summer.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Leapfrog with the force summed over all pairs. Particles stay in input order. Between calls,
/// the accelerations are those of the current positions, and the velocities lack the pending kick.
template <class Backend, class Real>
class DirectStepper final : public Stepper {
public:
    DirectStepper(const DirectConfig& config, const Snapshot& start)
        : DirectStepper(config, start, std::get<Particles<Real>>(start.particles)) {}

    void advance(const StepFactors& step) override {
        Backend::forEach(count_, direct::KickAndDrift<Real>{state(), pendingKick_.begin(step)});
        feelExternal(step.endTime);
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
        double step = stepForPattern(patternRateSquared(potentials_));
        if (config_.softening > 0) {
            const double squared = largest(direct::SquaredAcceleration<Real>{state()});
            step = std::min(step, stepForAcceleration(config_.softening, std::sqrt(squared)));
        }
        if (config_.softening > 0 && !masses_.isFewBodySystem()) return step;
        if (!potentials_.empty()) {
            const direct::OrbitalRateSquared<Real> rate{external_, position_.data()};
            step = std::min(step, stepForEncounters(largest(rate)));
        }
        if (summer_) {
            synchronise();
            const Motions<Real> motions{velocity_.data(), scaling_.length,
                                        scaling_.acceleration * scaling_.length};
            step = std::min(step, stepForEncounters(summer_.value().closestEncounter(
                                      problem(), motions, reducer_)));
        }
        return step;
    }

    Conserved measure() override {
        if (!hasPotential_) sumPairs(true);
        synchronise();
        return ranks_.sum(
            reducer_(count_, direct::ConservedTerms<Real>{state(), masses_.total == 0}, Sum{}));
    }

    std::vector<double> tally(const Tally& question) override {
        return reducer_.answer(
            question, Bodies::of(position_.data(), velocity_.data(), mass_.data(), count_, masses_),
            ranks_);
    }

    void download(Snapshot& snapshot, const Fields& fields) override {
        if (fields.potential && !hasPotential_) sumPairs(true);
        synchronise();
        auto& host = std::get<Particles<Real>>(snapshot.particles);
        Backend::download(position_.data(), count_, host.position.data());
        Backend::download(velocity_.data(), count_, host.velocity.data());
        if (!fields.acceleration && !fields.potential) return;

        Array<GravityOf<Real>> onDevice(count_);
        HostArray<GravityOf<Real>> gravity(count_);
        Backend::forEach(count_, direct::StoreGravity<Real>{state(), onDevice.data()});
        Backend::download(onDevice.data(), count_, gravity.data());
        host.acceleration.resize(fields.acceleration ? count_ : 0);
        host.potential.resize(fields.potential ? count_ : 0);
        for (int i = 0; i < count_; ++i) {
            if (fields.acceleration) host.acceleration[i] = gravity[i].acceleration;
            if (fields.potential) host.potential[i] = gravity[i].potential;
        }
    }

private:
    template <class T>
    using Array = Backend::template Array<T>;

    DirectStepper(const DirectConfig& config, const Snapshot& start,
                  const Particles<Real>& particles)
        : config_(config),
          ranks_(start.ranks),
          potentials_(start.external),
          masses_(massRangeOf(start)),
          count_(static_cast<int>(particles.size())),
          scaling_(chooseScaling(config, particles, masses_, ranks_)),
          mass_(count_),
          position_(count_),
          velocity_(count_),
          bodies_(count_),
          scaledGravity_(config.selfGravity ? count_ : 0),
          externalGravity_(potentials_.empty() ? 0 : count_) {
        if (config.selfGravity) summer_.emplace(config, count_, ranks_);
        Backend::upload(particles.mass.data(), count_, mass_.data());
        Backend::upload(particles.position.data(), count_, position_.data());
        Backend::upload(particles.velocity.data(), count_, velocity_.data());
        Backend::forEach(count_, direct::ScaleBody<Real>{state()});
        feelExternal(start.time);
        sumPairs(true);
    }

    static direct::Scaling<Real> chooseScaling(const DirectConfig& config,
                                               const Particles<Real>& particles,
                                               const MassRange& masses, const Ranks& ranks) {
        const Vec3<Real> first =
            ranks.fromRoot(ranks.isRoot() ? particles.position[0] : Vec3<Real>{});
        double distances = 0;
        for (const Vec3<Real>& position : particles.position)
            distances += norm((position - first).template as<double>());
        const double size =
            config.softening + ranks.sum(distances) / static_cast<double>(masses.count);
        const double length = size > 0 ? std::ldexp(1.0, -std::ilogb(size)) : 1;
        const double heaviest = masses.total > 0 ? masses.heaviest : 1;
        const double potential = config.gravitationalConstant * heaviest * length;
        return {.length = static_cast<Real>(length),
                .heaviest = static_cast<Real>(heaviest),
                .acceleration = static_cast<Real>(potential * length),
                .potential = static_cast<Real>(potential)};
    }

    template <class Term>
    double largest(const Term& term) {
        return ranks_.largest(reducer_(count_, term, Largest{}));
    }

    direct::State<Real> state() {
        return {mass_.data(),
                position_.data(),
                velocity_.data(),
                bodies_.data(),
                summer_ ? scaledGravity_.data() : nullptr,
                scaling_,
                potentials_.empty() ? nullptr : externalGravity_.data()};
    }

    PairProblem<Real> problem() {
        const Real softening = static_cast<Real>(config_.softening) * scaling_.length;
        return {bodies_.data(), count_, softening * softening,
                masses_.allEqual && masses_.total > 0};
    }

    void feelExternal(double time) {
        if (potentials_.empty()) return;
        external_ = ExternalField<Real>::at(time, potentials_, config_.gravitationalConstant);
        Backend::forEach(count_, direct::FeelExternal<Real>{external_, position_.data(),
                                                            externalGravity_.data()});
    }

    /// The accelerations have the same bits with and without the potential.
    void sumPairs(bool withPotential) {
        if (summer_) summer_->sum(problem(), withPotential, scaledGravity_.data());
        hasPotential_ = withPotential;
    }

    void synchronise() {
        const Leap<Real> leap = pendingKick_.close();
        if (leap.closingKick.push != 0) Backend::forEach(count_, direct::Kick<Real>{state(), leap});
    }

    DirectConfig config_;
    Ranks ranks_;
    ExternalPotentials potentials_;
    ExternalField<Real> external_;
    MassRange masses_;
    int count_;
    direct::Scaling<Real> scaling_;
    Array<Real> mass_;
    Array<Vec3<Real>> position_;
    Array<Vec3<Real>> velocity_;
    Array<PointMass<Real>> bodies_;
    Array<GravityOf<Real>> scaledGravity_;
    Array<GravityOf<Real>> externalGravity_;

    std::optional<RingSummer<Backend, Real>> summer_;
    Backend::Reducer reducer_;
    Backend::StageClock clock_;
    PendingKick<Real> pendingKick_;
    bool hasPotential_ = false;
    bool measurementExpected_ = false;
};

}  // namespace pmsim
