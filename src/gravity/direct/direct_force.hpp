#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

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

    template <class State>
    static Scaling of(const DirectConfig& config, const Snapshot& start, const MassRange& masses) {
        const auto& positions = std::get<Particles<State>>(start.particles).position;
        const Vec3<State> first =
            start.ranks.fromRoot(start.ranks.isRoot() ? positions[0] : Vec3<State>{});
        double distances = 0;
        for (const Vec3<State>& position : positions)
            distances += norm((position - first).template as<double>());
        const double size = config.softening.most() +
                            start.ranks.sum(distances) / static_cast<double>(masses.count);
        const double length = size > 0 ? std::ldexp(1.0, -std::ilogb(size)) : 1;
        const double heaviest = masses.total > 0 ? masses.heaviest : 1;
        const double potential = config.gravitationalConstant * heaviest * length;
        return {static_cast<Real>(length), static_cast<Real>(heaviest),
                static_cast<Real>(potential * length), static_cast<Real>(potential)};
    }
};

/// A point amid the particles, which a few stray ones do not move: along each axis, the median of a
/// sample. Measured from there, a system keeps its precision wherever it is.
template <class State>
struct FindMiddle {
    static constexpr int sampleSize = 9;

    ParticleViewOf<State> particles;
    Vec3<State>* middle;

    PMSIM_HD void operator()(std::int64_t axis) const {
        const State* column = particles.position.column[static_cast<int>(axis)];
        std::array<State, sampleSize> sample{};
        PMSIM_UNROLL
        for (int n = 0; n < sampleSize; ++n) sample[n] = column[particles.count * n / sampleSize];
        State median = sample[0];
        PMSIM_UNROLL
        for (int n = 0; n < sampleSize; ++n) {
            int below = 0;
            PMSIM_UNROLL
            for (int other = 0; other < sampleSize; ++other) {
                below +=
                    sample[other] < sample[n] || (sample[other] == sample[n] && other < n) ? 1 : 0;
            }
            if (below == sampleSize / 2) median = sample[n];
        }
        (*middle)[static_cast<int>(axis)] = median;
    }
};

template <class State, class Real>
struct ScaleBody {
    ParticleViewOf<State> particles;
    const Vec3<State>* middle;  ///< Null unless the precision is mixed.
    Scaling<Real> scaling;
    PointMass<Real>* bodies;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Vec3<State> offset =
            particles.position.load(i) - (middle != nullptr ? *middle : Vec3<State>{});
        bodies[i] = {(offset * State{scaling.length}).template as<Real>(),
                     static_cast<Real>(particles.massOf(i) / scaling.heaviest)};
    }
};

template <class State, class Real>
struct CopyVelocity {
    VectorColumnsOf<State> velocity;
    Vec3<Real>* copies;

    PMSIM_HD void operator()(std::int64_t i) const {
        copies[i] = velocity.load(i).template as<Real>();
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

/// Gravity summed over all pairs, with open boundaries. The particles are in the precision `State`.
template <class Backend, class State, class Real>
class DirectForce final : public Force<Real> {
public:
    DirectForce(DeviceSystem<Backend, State>& system, const DirectConfig& config,
                const Snapshot& start)
        : system_(system),
          count_(static_cast<int>(start.held().count)),
          scaling_(
              direct::Scaling<Real>::template of<State>(config, start, system.particles.masses())),
          softening_(static_cast<Real>(leastPairSoftening(config.softening, start)) *
                     scaling_.length),
          isTuned_(config.softening.isOnePlummerLength()),
          bodies_(count_),
          velocities_(count_),
          scaledGravity_(count_),
          summer_(config, count_, start.ranks) {
        if constexpr (isMixed) middle_ = ArrayOn<Backend, Vec3<State>>(1);
        if (!isTuned_) uploadSoftenings(config.softening, start);
    }

    /// The accelerations have the same bits with and without the potential. For a few thousand
    /// bodies the launches cost more than the pairs, so they are replayed as one.
    void addTo(const GravitySums<Real>& sums) override {
        const auto work = [this, sums] {
            if constexpr (isMixed) findMiddle();
            Backend::forEach(
                count_, direct::ScaleBody<State, Real>{system_.particles.view(),
                                                       isMixed ? middle_.data() : nullptr, scaling_,
                                                       bodies_.data()});
            if (isTuned_) {
                summer_.sum(problem(), sums.energy != nullptr, scaledGravity_.data());
            } else {
                summer_.sum({bodies_.data(), softeningsSquared_.data(), count_},
                            scaledGravity_.data());
            }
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
        Backend::forEach(count_, direct::CopyVelocity<State, Real>{
                                     system_.particles.view().velocity, velocities_.data()});
        const Motions<Real> motions{velocities_.data(), scaling_.length,
                                    scaling_.acceleration * scaling_.length};
        limits.noteEncounter(
            summer_.closestEncounter(problem(), motions, system_.particles.reducer()));
    }

private:
    static constexpr bool isMixed = sizeof(State) > sizeof(Real);

    void uploadSoftenings(const Softening& softening, const Snapshot& start) {
        const TypeGroups groups = typeGroupsOf(start);
        std::vector<Real> squares(count_);
        for (int i = 0; i < count_; ++i) {
            squares[i] =
                square(static_cast<Real>(softening.length[groups.typeAt(i)]) * scaling_.length);
        }
        softeningsSquared_ = ArrayOn<Backend, Real>(count_);
        Backend::upload(squares.data(), count_, softeningsSquared_.data());
    }

    /// All ranks take that of the first which has particles.
    void findMiddle() {
        if (count_ > 0) {
            Backend::forEach(3,
                             direct::FindMiddle<State>{system_.particles.view(), middle_.data()});
        }
        const Ranks& ranks = system_.particles.ranks();
        if (ranks.alone()) return;
        std::vector<Vec3<State>> own(count_ > 0 ? 1 : 0);
        Backend::download(middle_.data(), own.size(), own.data());
        Backend::upload(ranks.concatenate(own).data(), 1, middle_.data());
    }

    PairProblem<Real> problem() {
        const MassRange& masses = system_.particles.masses();
        return {bodies_.data(), count_, softening_ * softening_,
                masses.allEqual && masses.total > 0};
    }

    DeviceSystem<Backend, State>& system_;
    int count_;
    direct::Scaling<Real> scaling_;
    Real softening_;  ///< The least, scaled.
    bool isTuned_;
    ArrayOn<Backend, Real> softeningsSquared_;
    ArrayOn<Backend, Vec3<State>> middle_;
    ArrayOn<Backend, PointMass<Real>> bodies_;
    ArrayOn<Backend, Vec3<Real>> velocities_;
    ArrayOn<Backend, GravityOf<Real>> scaledGravity_;
    RingSummer<Backend, Real> summer_;
    /// Without the potential and with it, and where each stores its sums.
    std::array<std::pair<const GravityOf<Real>*, typename Backend::Routine>, 2> routines_{};
};

}  // namespace pmsim
