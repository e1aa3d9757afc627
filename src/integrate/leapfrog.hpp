#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "integrate/kick_drift_kick.hpp"
#include "physics/exact_totals.hpp"
#include "physics/periodic_image.hpp"

namespace pmsim {

namespace leapfrog {

template <class Real, class ForceReal>
struct Move {
    ParticleViewOf<Real> particles;
    const GravityOf<ForceReal>* gravity;
    Leap<Real> leap;
    PeriodicImage wrap;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Vec3<Real> velocity =
            leap.kick(particles.velocity.load(i), gravity[i].acceleration.template as<Real>());
        particles.velocity.store(i, velocity);
        if (leap.driftTime != 0)
            particles.position.store(i, wrap(leap.drift(particles.position.load(i), velocity)));
    }
};

template <class Real>
struct Terms {
    ParticleViewOf<Real> particles;
    const double* energy;
    Real pivot;
    bool byCount;  ///< Tracers alone count as of unit mass, so that their sums mean something.

    PMSIM_HD Conserved operator()(std::int64_t i) const {
        const Vec3<Real> arm = particles.position.load(i) - Vec3<Real>{pivot, pivot, pivot};
        return Conserved::of(byCount ? 1 : particles.massOf(i), arm.template as<double>(),
                             particles.velocity.load(i).template as<double>(), energy[i]);
    }
};

template <class Real>
struct TermSizes {
    Terms<Real> terms;

    PMSIM_HD std::array<double, 3> operator()(std::int64_t i) const {
        const Conserved own = terms(i);
        return {own.kinetic + std::abs(own.potential), norm(own.momentum),
                norm(own.angularMomentum)};
    }
};

template <class Real>
struct SplitTerms {
    Terms<Real> terms;
    ExactTotals::Splitters splitters;

    PMSIM_HD ExactTotals operator()(std::int64_t i) const {
        ExactTotals sums{};
        sums.add(terms(i), splitters);
        return sums;
    }
};

}  // namespace leapfrog

/// Leapfrog with one shared step, under any forces. It stores their sum on each particle, in
/// the precision `ForceReal`.
template <class Backend, class Real, class ForceReal = Real>
class Leapfrog final : public KickDriftKick<Backend, Real> {
    using Base = KickDriftKick<Backend, Real>;

public:
    /// There is at least one force. `limits` is what they start from at each step.
    Leapfrog(std::unique_ptr<typename Base::System> system, Forces<ForceReal> forces,
             const StepLimits& limits, double time, const std::optional<double>& box)
        : Base(std::move(system)),
          forces_(std::move(forces)),
          limits_(limits),
          wrap_(box.value_or(0)) {
        update(time, true);
    }

    double longestStep() override {
        StepLimits limits = limits_;
        if (limits.followsEncounters) this->synchronise();  // Which depend on the velocities.
        for (const auto& force : forces_) force->limitStep(limits);
        const SquaredAccelerationOf<ForceReal> pull{gravity_.data()};
        if (!limits.addsBounds && limits.resolution > 0)
            limits.acceleration = std::sqrt(this->set().largest(pull));
        return limits.longest();
    }

    void downloadGravity(Snapshot& snapshot, const Fields& fields) override {
        if (fields.potential && !hasPotential_) sumForces(true);
        this->download(gravity_.data(), snapshot, fields);
    }

private:
    void leapAndUpdate(const Leap<Real>& leap, double time, bool withPotential) override {
        move(leap);
        this->system().clock.lap(Stage::Drift);
        update(time, withPotential);
    }

    void kick(const Leap<Real>& closing) override { move(closing); }

    void move(const Leap<Real>& leap) {
        const leapfrog::Move<Real, ForceReal> each{this->set().view(), gravity_.data(), leap,
                                                   wrap_};
        if (leap.changesAnything()) Backend::forEach(each.particles.count, each);
    }

    Conserved kickAndSum(const Leap<Real>& closing) override {
        if (!hasPotential_) sumForces(true);
        kick(closing);
        auto& set = this->set();
        const std::int64_t count = set.view().count;
        const leapfrog::Terms<Real> terms{set.view(), energy_.data(),
                                          static_cast<Real>(wrap_.side()) / 2,
                                          set.masses().total == 0};
        if (set.isInInputOrder()) return set.reducer()(count, terms, Sum{});

        // A GPU's sort leaves them in no fixed order, so the sums have to be exact.
        const auto splitters = ExactTotals::Splitters::of(
            set.reducer()(count, leapfrog::TermSizes<Real>{terms}, EachOf<Largest>{}), count);
        return set.reducer()(count, leapfrog::SplitTerms<Real>{terms, splitters}, Sum{}).rounded();
    }

    void update(double time, bool withPotential) {
        for (const auto& force : forces_) force->update(time);
        if (const std::int64_t count = this->set().view().count; count > std::ssize(gravity_)) {
            gravity_ = ArrayOn<Backend, GravityOf<ForceReal>>(count);
            energy_ = ArrayOn<Backend, double>(count);
        }
        sumForces(withPotential);
    }

    void sumForces(bool withPotential) {
        GravitySums<ForceReal> sums{gravity_.data(), withPotential ? energy_.data() : nullptr,
                                    true};
        for (const auto& force : forces_) {
            force->addTo(sums);
            sums.isEmpty = false;
        }
        hasPotential_ = withPotential;
    }

    Forces<ForceReal> forces_;
    StepLimits limits_;
    PeriodicImage wrap_;
    ArrayOn<Backend, GravityOf<ForceReal>> gravity_;
    ArrayOn<Backend, double> energy_;
    bool hasPotential_ = false;
};

}  // namespace pmsim
