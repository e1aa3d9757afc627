// What the mesh steppers share. They are written once, over a `Backend` that
// owns the loops, the memory and the FFT plans; see CpuBackend for the members that one has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>

#include "physics/step_size.hpp"
#include "stepper/exact_totals.hpp"
#include "stepper/mesh_readout.hpp"
#include "stepper/particle_store.hpp"
#include "stepper/pm_config.hpp"
#include "stepper/power_meter.hpp"
#include "stepper/reduction.hpp"
#include "stepper/solved_mesh.hpp"
#include "stepper/stepper.hpp"
#include "stepper/sweep.hpp"
#include "stepper/tallier.hpp"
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

    /// A box that is still uniform is limited by its mean density's free fall.
    double safeStep() final {
        const double squared = ranks().largest(largestAccelerationSquared());
        const double resolution = std::max(config().smallestCell(), config().softening);
        const double meanDensity = masses_.total / std::pow(config().box, 3);
        double acceleration = std::sqrt(squared) + 4 * std::numbers::pi *
                                                       config().gravitationalConstant *
                                                       meanDensity * resolution;
        if (!potentials_.empty()) {
            const ParticleView particles = particles_.view();
            acceleration += std::sqrt(ranks().largest(reducer_(
                particles.count,
                readout::SquaredExternalAcceleration{particles.position, external_}, Largest{})));
        }
        return std::min(stepForAcceleration(resolution, acceleration),
                        stepForPattern(patternRateSquared(potentials_)));
    }

    std::vector<double> tally(const Tally& question) final {
        return reducer_.answer(question, particles_.bodies(), ranks());
    }

    double meshEnergy() final { return mesh_.energy(reducer_); }

    PowerSpectrum powerSpectrum() final {
        particles_.shrink();
        if (!fft_) fft_.emplace(config().cells, ranks());
        const auto depositShifted = [&](double cells) {
            Sweep shifted = depositingSweep();
            shifted.assignment = assignmentOf<Tsc>;
            shifted.mesh.origin = (config().spacing() * -cells).template as<float>();
            sweeper_.step(shifted);
            mesh_.collectMass();
        };
        return {measurePower<Backend>(*fft_, mesh_.mass(), masses_.total / quantum_, config().box,
                                      depositShifted),
                std::pow(config().box, 3) * masses_.sumOfSquares / square(masses_.total)};
    }

    void moveMesh(const PmConfig& moved) override {
        closeStep(nullptr);
        mesh_.moveTo(moved);
        startAfresh();
    }

    Conserved measure() final {
        const Conserved sums = ranks().sum(closeStep(nullptr));
        return {.kinetic = sums.kinetic * quantum_,
                .potential = sums.potential * quantum_,
                .momentum = sums.momentum * quantum_,
                .angularMomentum = sums.angularMomentum * quantum_};
    }

    void download(Snapshot& snapshot, const Fields& fields) final {
        auto& host = std::get<Particles<float>>(snapshot.particles);
        if (snapshot.lattice) {
            host.mass.assign(snapshot.held().count, static_cast<float>(masses_.heaviest));
            snapshot.lattice.reset();
        }
        const bool needsGravity = fields.acceleration || fields.potential;
        Array<Gravity> gravity(needsGravity ? particles_.view().count : 0);
        closeStep(needsGravity ? gravity.data() : nullptr);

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

    /// Does what a backend's `Sweeper::synchronise` does.
    virtual Conserved synchronise(const Sweep& kick, const ExactTotals::Splitters& splitters,
                                  Gravity* gravity) {
        return sweeper_.synchronise(kick, splitters, gravity);
    }

    /// The nodes' accelerations bound the particles', and are known before the sweep that
    /// gathers them.
    virtual double largestAccelerationSquared() {
        const Int3 guard = Int3{1, 1, 1} * config().guardCells();
        const IndexRange planes = mesh_.slabs().own().partOf({guard.x, config().innerCells().x});
        const Int3 first{static_cast<int>(planes.first), guard.y, guard.z};
        const Int3 end{static_cast<int>(planes.end()), config().cells.y - guard.y,
                       config().cells.z - guard.z};
        return withStencil(config().gradientOrder, [&]<class Stencil>(Stencil) {
            return reducer_(volume(mesh_.geometry().cells),
                            readout::SquaredAccelerationAtNode<Stencil>{
                                mesh_.potential(), mesh_.geometry().cellsPerLength, first, end},
                            Largest{});
        });
    }

    void solve() {
        mesh_.solve();
        clock_.lap(Stage::Solve);
    }

    Sweep sweep(const Leap<float>& leap) {
        return {config().assignment,
                config().gradientOrder,
                particles_.view(),
                mesh_.geometry(),
                mesh_.potential(),
                mesh_.mass(),
                leap,
                mesh_.totalQuanta(),
                static_cast<float>(config().gravitationalConstant * quantum_),
                external_};
    }

    Sweep depositingSweep() {
        Sweep still = sweep({});
        still.moving = false;
        return still;
    }

    [[nodiscard]] const PmConfig& config() const { return mesh_.config(); }
    [[nodiscard]] const Ranks& ranks() const { return mesh_.slabs().ranks(); }
    [[nodiscard]] std::int64_t totalCount() const { return masses_.count; }
    [[nodiscard]] double quantum() const { return quantum_; }
    SolvedMesh<Backend>& mesh() { return mesh_; }
    Backend::Reducer& reducer() { return reducer_; }
    ParticleStore<Backend>& particles() { return particles_; }
    Backend::Sweeper& sweeper() { return sweeper_; }
    Backend::StageClock& clock() { return clock_; }

private:
    MeshStepper(const PmConfig& config, const Snapshot& start, const MassRange& masses)
        : potentials_(start.external),
          masses_(masses),
          quantum_(masses.quantum()),
          particles_(start, masses, config.geometry()),
          mesh_(config, quantum_, start.ranks),
          sweeper_(masses.count) {
        setTime(start.time);
    }

    void setTime(double time) {
        external_ = ExternalField<float>::at(time, potentials_, config().gravitationalConstant);
    }

    /// Makes the pending kick, and returns this rank's sums.
    Conserved closeStep(Gravity* gravity) {
        const Sweep kick = sweep(pendingKick_.close());
        // A closed box keeps within its first bounds. Elsewhere nothing limits how far a particle
        // flies, or what an external potential gives it.
        if (!splitters_ || !kick.isPlain()) splitters_ = splittersFor(kick);
        return synchronise(kick, *splitters_, gravity);
    }

    /// A largest value, unlike a sum, does not depend on the particles' order.
    ExactTotals::Splitters splittersFor(const Sweep& kick) {
        const double cell = config().smallestCell();
        const TermBounds bounds{kick, cell, config().gravitationalConstant * masses_.total / cell,
                                config().box};
        const tally::EachOf<Largest> largest;
        return ExactTotals::Splitters::of(
            ranks().combine(reducer_(kick.particles.count, bounds, largest), largest),
            masses_.count);
    }

    DensityMesh downloadDensity() {
        const std::int64_t count = volume(mesh_.slabs().ownPartOf(config().cells));
        const Vec3d spacing = config().spacing();
        Array<float> density(count);
        deposit();
        mesh_.collectMass();
        Backend::forEach(count, readout::Density{mesh_.mass().data,
                                                 quantum_ / (spacing.x * spacing.y * spacing.z),
                                                 density.data()});
        DensityMesh result{config().cells, config().origin(), spacing, HostArray<float>(count)};
        Backend::download(density.data(), density.size(), result.values.data());
        return result;
    }

    ExternalPotentials potentials_;
    ExternalField<float> external_;  ///< At the time of the positions.
    MassRange masses_;
    double quantum_;
    ParticleStore<Backend> particles_;
    SolvedMesh<Backend> mesh_;
    Backend::Reducer reducer_;
    std::optional<ExactTotals::Splitters> splitters_;
    Backend::Sweeper sweeper_;
    std::optional<RealFft<Backend>> fft_;
    Backend::StageClock clock_;
    PendingKick<float> pendingKick_;
};

}  // namespace pmsim
