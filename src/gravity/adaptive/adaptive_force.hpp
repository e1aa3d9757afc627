#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "gravity/adaptive/adaptive_config.hpp"
#include "gravity/adaptive/solver.hpp"
#include "gravity/force.hpp"
#include "gravity/pm/mesh_access.hpp"

namespace pmsim {

namespace adaptive {

template <class Real>
struct ParticleAt {
    ParticleViewOf<Real> particles;
    TypeGroups types;
    SpeciesTable table;
    double inverseLength;
    double inverseMass;

    PMSIM_HD Body operator()(std::int64_t i) const {
        const double mass = table.heavy.has(i) ? 0 : particles.massOf(i);
        return {particles.position.load(i).template as<double>() * inverseLength,
                static_cast<float>(mass * inverseMass),
                table.ofType[types.typeAt(i)][mass > 0 ? 0 : 1]};
    }
};

}  // namespace adaptive

/// Gravity from adaptive meshes and pairs, with either boundary. It comes first among the forces,
/// and needs the particles in input order.
template <class Backend, class Real>
class AdaptiveForce final : public Force<float>, public AdaptiveMeshes {
public:
    AdaptiveForce(DeviceSystem<Backend, Real>& system, const AdaptiveConfig& config,
                  const Snapshot& start)
        : particles_(system.particles),
          config_(config),
          species_(SpeciesTable::of(start, config)),
          types_(typeGroupsOf(start)),
          heaviest_(particles_.masses().total > 0 ? particles_.masses().heaviest : 1),
          solver_(config.setupFor(species_.species, particles_.view().count),
                  particles_.view().count, system.clock) {}

    void update(double /*time*/) override {
        solver_.place(particles_.view().count,
                      adaptive::ParticleAt<Real>{particles_.view(), types_, species_,
                                                 1 / config_.latticeUnit(), 1 / heaviest_});
    }

    void addTo(const GravitySums<float>& sums) override {
        const double potential =
            config_.outermost.gravitationalConstant * heaviest_ / config_.latticeUnit();
        solver_.addTo(sums, potential / config_.latticeUnit(), potential);
        if (species_.heavy.count > 0) addHeavyBodies(sums);
    }

    /// With no softening at all, the finest cells stand in for it.
    void limitStep(StepLimits& limits) override {
        limits.resolution = config_.softening.leastAboveZero();
        if (limits.resolution == 0) limits.resolution = hierarchy().finestCell;
        if (!config_.isPeriodic()) return;
        const double meanDensity = particles_.masses().total / std::pow(config_.outermost.box, 3);
        limits.patternRateSquared +=
            4 * std::numbers::pi * config_.outermost.gravitationalConstant * meanDensity;
    }

    [[nodiscard]] MeshHierarchy hierarchy() const override {
        const double cell = solver_.finestCell() * config_.latticeUnit();
        const auto finer = static_cast<int>(std::lround(std::log2(config_.outermostCell() / cell)));
        return {1 + std::max(finer, 0), solver_.size().blocks, cell};
    }

private:
    void addHeavyBodies(GravitySums<float> sums) {
        const double g = config_.outermost.gravitationalConstant;
        const adaptive::HeavyBodies& heavy = species_.heavy;
        const adaptive::PullBetween<Real> pull{particles_.view(), types_, config_.softening};
        adaptive::ReplaceSums replace{heavy, {}, sums};
        for (int n = 0; n < heavy.count; ++n) {
            replace.gravity[n] =
                particles_.reducer()(pull.particles.count,
                                     adaptive::PullOn<Real>{pull, heavy.index[n]}, Sum{}) *
                g;
        }
        sums.isEmpty = false;
        Backend::forEach(pull.particles.count,
                         adaptive::AddPullOfHeavy<Real>{pull, heavy, g, sums});
        Backend::forEach(heavy.count, replace);
    }

    ParticleSet<Backend, Real>& particles_;
    AdaptiveConfig config_;
    SpeciesTable species_;
    TypeGroups types_;
    double heaviest_;
    adaptive::Solver<Backend> solver_;
};

}  // namespace pmsim
