#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "gravity/external/external_force.hpp"
#include "gravity/pm/mesh_force.hpp"
#include "integrate/kick_drift_kick.hpp"
#include "physics/exact_totals.hpp"

namespace pmsim {

/// Upper bounds on the size of a particle's energy, momentum and angular momentum after a kick,
/// with its mass in quanta.
struct TermBounds {
    /// Covers the mesh's departures from Newton's law, and numerical heating.
    static constexpr double margin = 16;

    Sweep kick;
    double cell;
    double depth;  ///< Of the potential of one cell that holds all the mass.
    double box;

    PMSIM_HD std::array<double, 3> operator()(std::int64_t i) const {
        const Vec3f position = kick.particles.position.load(i);
        const Gravity external = kick.external.gravityAt(position);
        const double pull = depth / cell + norm(external.acceleration.as<double>());
        const double speed =
            margin * (norm(kick.particles.velocity.load(i).as<double>()) + std::sqrt(depth) +
                      std::abs(kick.leap.closingKick.push) * pull);
        const double quanta = kick.particles.massOf(i);
        return {quanta * (speed * speed + margin * std::abs(external.potential)), quanta * speed,
                quanta * speed * (norm((position - kick.mesh.pivot()).as<double>()) + box)};
    }
};

/// Leapfrog straight from one mesh's potential and the external ones, with no gravity stored on the
/// particles. It gives the bits that `Leapfrog` would under those two forces.
template <class Backend>
class MeshLeapfrog : public KickDriftKick<Backend, float>, public IsolatedMesh {
public:
    using System = DeviceSystem<Backend, float>;

    MeshForce<Backend>& force() { return force_; }

    double longestStep() final {
        auto limits = StepLimits{.addsBounds = true};
        force_.limitStep(limits);
        external_.limitStep(limits);
        return limits.longest();
    }

    void downloadGravity(Snapshot& snapshot, const Fields& fields) final {
        if (!fields.acceleration && !fields.potential) return;
        ArrayOn<Backend, Gravity> gravity(this->set().view().count);
        this->noteSums(kickAndSum(this->takeClosingKick(), gravity.data()));
        this->download(gravity.data(), snapshot, fields);
    }

    /// The closing kick is the old mesh's, and the next opening kick the new one's.
    void moveTo(const PmConfig& moved) final {
        this->synchronise();
        this->forgetSums();
        force_.mesh().moveTo(moved);
        solveAfresh();
    }

protected:
    MeshLeapfrog(std::unique_ptr<System> system, const PmConfig& config, const Snapshot& start)
        : KickDriftKick<Backend, float>(std::move(system)),
          force_(this->system(), config),
          external_(this->system(), start, config.gravitationalConstant) {
        external_.update(start.time);
    }

    /// Finds the potential of the particles where they are, on a mesh that is new to them.
    virtual void solveAfresh() = 0;

    /// Kicks, drifts, deposits the new positions and solves for their potential.
    virtual void leapAndSolve(const Leap<float>& leap) = 0;

    Sweep sweepOf(const Leap<float>& leap) {
        Sweep sweep = force_.sweep();
        sweep.leap = leap;
        sweep.external = external_.field();
        sweep.moving = true;
        return sweep;
    }

private:
    void leapAndUpdate(const Leap<float>& leap, double time, bool /*withPotential*/) final {
        leapAndSolve(leap);
        external_.update(time);
    }

    /// The pass that kicks finds the sums for nothing.
    void kick(const Leap<float>& closing) final { this->noteSums(kickAndSum(closing)); }
    Conserved kickAndSum(const Leap<float>& closing) final { return kickAndSum(closing, nullptr); }

    Conserved kickAndSum(const Leap<float>& closing, Gravity* gravity) {
        const Sweep sweep = sweepOf(closing);
        // A closed box keeps within its first bounds. Elsewhere nothing limits how far a particle
        // flies, or what an external potential gives it.
        if (!splitters_ || !sweep.isPlain()) splitters_ = splittersFor(sweep);
        return force_.sweeper().kickAndSum(sweep, *splitters_, gravity);
    }

    /// A largest value, unlike a sum, does not depend on the particles' order.
    ExactTotals::Splitters splittersFor(const Sweep& kick) {
        auto& set = this->set();
        const PmConfig& config = force_.config();
        const double cell = config.finestSpacing();
        const TermBounds bounds{
            kick, cell, config.gravitationalConstant * set.masses().total / cell, config.box};
        const EachOf<Largest> largest;
        return ExactTotals::Splitters::of(
            set.ranks().combine(set.reducer()(kick.particles.count, bounds, largest), largest),
            set.masses().count);
    }

    MeshForce<Backend> force_;
    ExternalForce<Backend, float> external_;
    std::optional<ExactTotals::Splitters> splitters_;
};

}  // namespace pmsim
