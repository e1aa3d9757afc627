#pragma once

#include <stdexcept>

#include "core/snapshot.hpp"
#include "physics/conserved.hpp"
#include "physics/leapfrog.hpp"
#include "stepper/pm_config.hpp"
#include "stepper/power_spectrum.hpp"
#include "stepper/stage_times.hpp"
#include "stepper/tallies.hpp"

namespace pmsim {

/// Holds the particles on one device and moves them. This is all that the driver knows of it.
///
/// The particles' bits depend only on the sequence of steps: timing, measuring and downloading
/// in between change nothing.
class Stepper {
public:
    Stepper() = default;
    Stepper(const Stepper&) = delete;
    Stepper& operator=(const Stepper&) = delete;
    Stepper(Stepper&&) = delete;
    Stepper& operator=(Stepper&&) = delete;
    virtual ~Stepper() = default;

    /// Takes one step. It may return before the device has finished.
    virtual void advance(const StepFactors& step) = 0;

    /// Takes one step, waits for it, and says where the time went.
    virtual StageTimes advanceTimed(const StepFactors& step) = 0;

    /// A hint that `measure` follows the next step, which may then do some of its work.
    virtual void expectMeasurement() {}

    /// The automatic length for the next step; infinity if nothing limits it.
    virtual double safeStep() = 0;

    /// Waits until the device has finished every step.
    virtual void wait() = 0;

    /// Sums the conserved quantities on the device. Angular momentum is about the box's centre,
    /// or the origin if there is no box.
    virtual Conserved measure() = 0;

    /// Answers a question about the particles on the device. One about their velocities must
    /// follow `measure`, which brings those up to date.
    virtual std::vector<double> tally(const Tally& question) = 0;

    Census census() {
        return [this](const Tally& question) { return tally(question); };
    }

    // Only a periodic mesh has these two.

    /// The potential energy that `measure` would give, with no pass over the particles.
    virtual double meshEnergy() { throw std::logic_error("this method has no mesh"); }
    virtual PowerSpectrum powerSpectrum() { throw std::logic_error("this method has no mesh"); }

    /// Gives an isolated mesh another centre, size and patches. A single mesh finds the forces
    /// anew, and nested ones wait for the next step. Unlike the other calls between steps, this
    /// does change the run.
    virtual void moveMesh(const PmConfig& /*moved*/) {}

    /// Overwrites the positions, the velocities and the chosen `fields` of `snapshot`, which is
    /// the one that the stepper was made from, or a copy of it.
    virtual void download(Snapshot& snapshot, const Fields& fields) = 0;
};

}  // namespace pmsim
