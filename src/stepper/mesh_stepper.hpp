// What the fused stepper and the variants share. They are written once, over a `Backend` that
// owns the loops, the memory and the FFT plans; see CpuBackend for the members that one has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "physics/green_function.hpp"
#include "physics/step_size.hpp"
#include "stepper/mesh_readout.hpp"
#include "stepper/particle_store.hpp"
#include "stepper/pm_config.hpp"
#include "stepper/reduction.hpp"
#include "stepper/stepper.hpp"
#include "stepper/sweep.hpp"
#include "stepper/tiling.hpp"

namespace pmsim {

/// Between calls, the potential is that of the current positions, the mass mesh is empty, and
/// the velocities lack the pending kick.
template <class Backend>
class MeshStepper : public Stepper {
public:
    void advance(const StepFactors& step) final { leapAndSolve(pendingKick_.begin(step)); }

    StageTimes advanceTimed(const StepFactors& step) final {
        clock_.start();
        advance(step);
        return clock_.stop();
    }

    void wait() final { Backend::wait(); }

    /// The nodes' accelerations bound the particles', and are known before the sweep that
    /// gathers them. A box that is still uniform is limited by its mean density's free fall.
    double safeStep() final {
        const double squared = withStencil(config_.gradientOrder, [&]<class Stencil>(Stencil) {
            return reducer_(volume(config_.cells),
                            readout::SquaredAccelerationAtNode<Stencil>{solver_.potential(),
                                                                        mesh_.cellsPerLength},
                            Largest{});
        });
        const double cell = config_.finestSpacing();
        const double meanDensity = totalMass_ / std::pow(config_.box, 3);
        const double background =
            4 * std::numbers::pi * config_.gravitationalConstant * meanDensity * cell;
        return stepForAcceleration(cell, std::sqrt(squared) + background);
    }

    Conserved measure() final {
        const Conserved sums = sweeper_.synchronise(sweep(pendingKick_.close()), nullptr);
        return {.kinetic = sums.kinetic * quantum_,
                .potential = sums.potential * quantum_,
                .momentum = sums.momentum * quantum_,
                .angularMomentum = sums.angularMomentum * quantum_};
    }

    void download(Snapshot& snapshot, const Fields& fields) final {
        auto& host = std::get<Particles<float>>(snapshot.particles);
        const bool needsGravity = fields.acceleration || fields.potential;
        Array<Gravity> gravity(needsGravity ? host.size() : 0);
        sweeper_.synchronise(sweep(pendingKick_.close()), needsGravity ? gravity.data() : nullptr);

        particles_.download(particles_.view().position, host.position);
        particles_.download(particles_.view().velocity, host.velocity);
        if (fields.acceleration) {
            particles_.download(readout::Acceleration{gravity.data()}, host.acceleration);
        }
        if (fields.potential) {
            particles_.download(readout::Potential{gravity.data()}, host.potential);
        }
        if (fields.density) snapshot.density = downloadDensity();
    }

protected:
    template <class T>
    using Array = Backend::template Array<T>;

    MeshStepper(const PmConfig& config, const Particles<float>& particles)
        : MeshStepper(config, particles, MassRange::of(std::span(particles.mass))) {}

    /// Kicks, drifts, deposits the new positions and solves for their potential.
    virtual void leapAndSolve(const Leap<float>& leap) = 0;

    /// Adds the particles to the mass mesh without moving them.
    virtual void deposit() = 0;

    void solve() {
        solver_.solve();
        clock_.lap(Stage::Solve);
    }

    Sweep sweep(const Leap<float>& leap) {
        return {particles_.view(), mesh_, solver_.potential(), solver_.mass(), leap};
    }

    [[nodiscard]] const PmConfig& config() const { return config_; }
    [[nodiscard]] const MeshGeometry& mesh() const { return mesh_; }
    ParticleStore<Backend>& particles() { return particles_; }
    Backend::Sweeper& sweeper() { return sweeper_; }
    Backend::StageClock& clock() { return clock_; }

private:
    MeshStepper(const PmConfig& config, const Particles<float>& particles, const MassRange& masses)
        : config_(config),
          mesh_(MeshGeometry::of(config.cells, config.box)),
          totalMass_(masses.total),
          quantum_(masses.quantum()),
          particles_(particles, masses, mesh_),
          solver_(config.cells,
                  GreenTable(config.cells, config.box, config.gravitationalConstant, quantum_)),
          sweeper_(config, masses.count, conservedBounds(particles, masses)) {}

    /// Generous bounds: no particle gains more speed than by falling into one cell that holds all
    /// the mass, and the margin covers numerical heating.
    [[nodiscard]] ConservedBounds conservedBounds(const Particles<float>& particles,
                                                  const MassRange& masses) const {
        constexpr double margin = 16;
        float fastestSquared = 0;
        for (const Vec3f& v : particles.velocity) {
            fastestSquared = std::max(fastestSquared, dot(v, v));
        }
        const double depth = config_.gravitationalConstant * masses.total / config_.finestSpacing();
        const double speed = margin * std::sqrt(fastestSquared + depth);
        const double momentum = masses.total / quantum_ * speed;
        return {.energy = momentum * speed,
                .momentum = momentum,
                .angularMomentum = momentum * config_.box};
    }

    DensityMesh downloadDensity() {
        const Int3 cells = config_.cells;
        const Vec3d spacing{config_.box / cells.x, config_.box / cells.y, config_.box / cells.z};
        Array<float> density(volume(cells));
        deposit();
        Backend::forEach(
            volume(cells),
            readout::Density{solver_.mass().data, quantum_ / (spacing.x * spacing.y * spacing.z),
                             density.data()});
        DensityMesh result{cells, spacing, HostArray<float>(volume(cells))};
        Backend::download(density.data(), density.size(), result.values.data());
        return result;
    }

    PmConfig config_;
    MeshGeometry mesh_;
    double totalMass_;
    double quantum_;
    ParticleStore<Backend> particles_;
    Backend::PoissonSolver solver_;
    Backend::Sweeper sweeper_;
    Backend::Reducer reducer_;
    Backend::StageClock clock_;
    PendingKick<float> pendingKick_;
};

}  // namespace pmsim
