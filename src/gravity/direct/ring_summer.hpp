#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "backend/reduction.hpp"
#include "domain/device_exchange.hpp"
#include "gravity/direct/direct_config.hpp"
#include "gravity/direct/softened_pairs.hpp"

namespace pmsim {

/// The closest encounter of one of this rank's bodies with any visitor.
template <class Real>
struct EncounterWithVisitors {
    PairProblem<Real> own;
    Motions<Real> motions;
    const PointMass<Real>* visitors;
    const Vec3<Real>* visitorVelocity;
    int visitorCount;

    PMSIM_HD double operator()(std::int64_t i) const {
        Real largest = 0;
        for (int j = 0; j < visitorCount; ++j) {
            largest = larger(largest, motions.rateSquared(own.bodies[i], visitors[j],
                                                          visitorVelocity[j] - motions.velocity[i],
                                                          own.softeningSquared));
        }
        return largest;
    }
};

/// A backend's `PairSummer`, for bodies that are shared among ranks. Each keeps its own as targets,
/// and copies of them go round the ring of ranks as sources.
template <class Backend, class Real>
class RingSummer {
public:
    RingSummer(const DirectConfig& config, int count, const Ranks& ranks)
        : counts_(ranks.gather(count)), exchange_(ranks) {
        const bool isTuned = config.softening.isOnePlummerLength();
        if (count > 0) {
            summer_.emplace(isTuned ? config : DirectConfig{.kernel = DirectKernel::Unrolled},
                            count);
        }
        if (count > 0 && !isTuned) softened_.emplace(config.softening.kernel, count);
        if (ranks.alone()) return;
        bodies_ = ArrayOn<Backend, PointMass<Real>>(std::size_t{2} * most());
        velocities_ = ArrayOn<Backend, Vec3<Real>>(bodies_.size());
        softenings_ = ArrayOn<Backend, Real>(bodies_.size());
    }

    void sum(const PairProblem<Real>& own, bool withPotential, GravityOf<Real>* gravity) {
        if (summer_) summer_->sum(own, withPotential, gravity);
        PairProblem<Real> visitors = own;
        for (int hop = 1; hop < ranks().count(); ++hop) {
            visitors.bodies = passOn(visitors.bodies, hop, bodies_);
            visitors.count = countFrom(hop);
            if (summer_) summer_->addPull(visitors, own, withPotential, gravity);
        }
    }

    /// The same, unless the config has one Plummer length.
    void sum(const direct::SoftenedBodies<Real>& own, GravityOf<Real>* gravity) {
        direct::SoftenedBodies<Real> visitors = own;
        for (int hop = 0; hop < ranks().count(); ++hop) {
            if (hop > 0) {
                visitors = {passOn(visitors.bodies, hop, bodies_),
                            passOn(visitors.softeningSquared, hop, softenings_), countFrom(hop)};
            }
            if (softened_) softened_->sum(visitors, own, gravity);
        }
    }

    double closestEncounter(const PairProblem<Real>& own, const Motions<Real>& motions,
                            Backend::Reducer& reducer) {
        double largest = summer_ ? summer_->closestEncounter(own, motions) : 0;
        EncounterWithVisitors<Real> rate{own, motions, own.bodies, motions.velocity, 0};
        // Half way round, every two ranks have met.
        for (int hop = 1; hop <= ranks().count() / 2; ++hop) {
            rate.visitors = passOn(rate.visitors, hop, bodies_);
            rate.visitorVelocity = passOn(rate.visitorVelocity, hop, velocities_);
            rate.visitorCount = countFrom(hop);
            largest = std::max(largest, reducer(own.count, rate, Largest{}));
        }
        return ranks().largest(largest);
    }

private:
    [[nodiscard]] const Ranks& ranks() const { return exchange_.ranks(); }
    // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.0 rejects that.
    [[nodiscard]] int most() const { return *std::max_element(counts_.begin(), counts_.end()); }
    [[nodiscard]] int behind(int hops) const {
        return (ranks().rank() - hops + ranks().count()) % ranks().count();
    }
    [[nodiscard]] int countFrom(int hops) const { return counts_[behind(hops)]; }

    /// Sends `values` to the next rank. What comes from the one before goes to a half of `buffer`.
    template <class T>
    const T* passOn(const T* values, int hop, ArrayOn<Backend, T>& buffer) {
        Ranks::Routes sends(ranks().count());
        Ranks::Routes receives(ranks().count());
        sends[behind(-1)].count = countFrom(hop - 1);
        receives[behind(1)].count = countFrom(hop);
        T* half = buffer.data() + (hop % 2 == 0 ? 0 : most());
        exchange_(values, sends, half, receives);
        return half;
    }

    std::vector<int> counts_;
    DeviceExchange<Backend> exchange_;
    std::optional<typename Backend::template PairSummer<Real>> summer_;
    std::optional<direct::SoftenedSummer<Backend, Real>> softened_;
    ArrayOn<Backend, Real> softenings_;
    ArrayOn<Backend, PointMass<Real>> bodies_;
    ArrayOn<Backend, Vec3<Real>> velocities_;
};

}  // namespace pmsim
