// What the fused stepper and the variants share. They are written once, over a `Backend` that
// owns the loops, the memory and the FFT plans; see CpuBackend for the members that one has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>

#include "physics/step_size.hpp"
#include "stepper/green_store.hpp"
#include "stepper/mesh_readout.hpp"
#include "stepper/particle_store.hpp"
#include "stepper/pm_config.hpp"
#include "stepper/power_meter.hpp"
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
    void advance(const StepFactors& step) final {
        leapAndSolve(pendingKick_.begin(step));
        setTime(step.endTime);
    }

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
                            readout::SquaredAccelerationAtNode<Stencil>{
                                solver_.potential(), mesh_.cellsPerLength, config_.guardCells()},
                            Largest{});
        });
        const double resolution = std::max(config_.finestSpacing(), config_.softening);
        const double meanDensity = masses_.total / std::pow(config_.box, 3);
        double acceleration = std::sqrt(squared) + 4 * std::numbers::pi *
                                                       config_.gravitationalConstant * meanDensity *
                                                       resolution;
        if (!potentials_.empty()) {
            const ParticleView particles = particles_.view();
            acceleration += std::sqrt(reducer_(
                particles.count,
                readout::SquaredExternalAcceleration{particles.position, external_}, Largest{}));
        }
        return std::min(stepForAcceleration(resolution, acceleration),
                        stepForPattern(patternRateSquared(potentials_)));
    }

    std::vector<double> tally(const Tally& question) final {
        return reducer_.answer(question, particles_.bodies());
    }

    double meshEnergy() final { return green_.energy(reducer_); }

    PowerSpectrum powerSpectrum() final {
        if (!fft_) fft_.emplace(config_.cells);
        const auto depositShifted = [&](double cells) {
            Sweep shifted = depositingSweep();
            shifted.assignment = Assignment::Tsc;
            shifted.mesh.origin = (config_.spacing() * -cells).template as<float>();
            sweeper_.step(shifted);
        };
        return {measurePower<Backend>(*fft_, solver_.mass(), masses_.total / quantum_, config_.box,
                                      depositShifted),
                std::pow(config_.box, 3) * masses_.sumOfSquares / square(masses_.total)};
    }

    void moveMesh(const Vec3d& centre, double box) final {
        sweeper_.synchronise(sweep(pendingKick_.close()), nullptr);
        config_.centre = centre;
        if (std::exchange(config_.box, box) != box) green_.rescale(config_);
        mesh_ = config_.geometry();
        startAfresh();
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
        if (snapshot.lattice) {
            host.mass.assign(snapshot.size(), static_cast<float>(masses_.heaviest));
            snapshot.lattice.reset();
        }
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

    MeshStepper(const PmConfig& config, const Snapshot& start)
        : MeshStepper(config, start, massRangeOf(start)) {}

    /// Finds the potential of the particles where they are, on a mesh that is new to them.
    virtual void startAfresh() = 0;

    /// Kicks, drifts, deposits the new positions and solves for their potential.
    virtual void leapAndSolve(const Leap<float>& leap) = 0;

    /// Adds the particles to the mass mesh without moving them.
    virtual void deposit() = 0;

    void solve() {
        solver_.solve();
        clock_.lap(Stage::Solve);
    }

    Sweep sweep(const Leap<float>& leap) {
        return {config_.assignment,
                config_.gradientOrder,
                particles_.view(),
                mesh_,
                solver_.potential(),
                solver_.mass(),
                leap,
                solver_.totalQuanta(),
                static_cast<float>(config_.gravitationalConstant * quantum_),
                external_};
    }

    Sweep depositingSweep() {
        Sweep still = sweep({});
        still.moving = false;
        return still;
    }

    [[nodiscard]] const PmConfig& config() const { return config_; }
    [[nodiscard]] const MeshGeometry& mesh() const { return mesh_; }
    ParticleStore<Backend>& particles() { return particles_; }
    Backend::Sweeper& sweeper() { return sweeper_; }
    Backend::StageClock& clock() { return clock_; }

private:
    MeshStepper(const PmConfig& config, const Snapshot& start, const MassRange& masses)
        : config_(config),
          mesh_(config.geometry()),
          potentials_(start.external),
          masses_(masses),
          quantum_(masses.quantum()),
          particles_(start, masses, mesh_),
          solver_(config.cells, config.transformLengths()),
          green_(config, quantum_, solver_.pencilModes()),
          sweeper_(config, masses.count, conservedBounds(masses)) {
        solver_.setGreenFunction(green_.function());
        setTime(start.time);
    }

    void setTime(double time) {
        external_ = ExternalField<float>::at(time, potentials_, config_.gravitationalConstant);
    }

    /// Generous bounds: no particle gains more speed than by falling into one cell that holds all
    /// the mass, and the margin covers numerical heating.
    [[nodiscard]] ConservedBounds conservedBounds(const MassRange& masses) {
        constexpr double margin = 16;
        const double fastestSquared = reducer_.answer(tally::Reach{}, particles_.bodies())[1];
        const double depth = config_.gravitationalConstant * masses.total / config_.finestSpacing();
        const double speed = margin * std::sqrt(fastestSquared + depth);
        const double momentum = masses.total / quantum_ * speed;
        return {.energy = momentum * speed,
                .momentum = momentum,
                .angularMomentum = momentum * (config_.box + norm(config_.centre))};
    }

    DensityMesh downloadDensity() {
        const Int3 cells = config_.cells;
        const Vec3d spacing = config_.spacing();
        Array<float> density(volume(cells));
        deposit();
        Backend::forEach(
            volume(cells),
            readout::Density{solver_.mass().data, quantum_ / (spacing.x * spacing.y * spacing.z),
                             density.data()});
        DensityMesh result{cells, config_.origin(), spacing, HostArray<float>(volume(cells))};
        Backend::download(density.data(), density.size(), result.values.data());
        return result;
    }

    PmConfig config_;
    MeshGeometry mesh_;
    ExternalPotentials potentials_;
    ExternalField<float> external_;  ///< At the time of the positions.
    MassRange masses_;
    double quantum_;
    ParticleStore<Backend> particles_;
    Backend::PoissonSolver solver_;
    GreenStore<Backend> green_;
    Backend::Reducer reducer_;
    Backend::Sweeper sweeper_;
    std::optional<typename Backend::RealFft> fft_;
    Backend::StageClock clock_;
    PendingKick<float> pendingKick_;
};

}  // namespace pmsim
