#include "run/driver.hpp"

#include <cmath>
#include <stdexcept>

namespace pmsim {

Driver::Driver(const Parts& parts, double startEnergy)
    : parts_(parts), progress_(parts.console, parts.timeline, startEnergy) {}

void Driver::recordStart() {
    writeFrameIfDue();
    record(parts_.timeline.snapshotDue());
}

std::optional<int> Driver::run(const StopRequest& stop) {
    const Timeline& timeline = parts_.timeline;
    const std::int64_t firstStep = timeline.step();
    const Stopwatch loop;
    snapshotSeconds_ = 0;

    std::optional<int> signal;
    while (!timeline.finished() && !signal) {
        step();
        writeFrameIfDue();
        if (!timeline.finished()) signal = stop.signal();
        const bool withSnapshot = timeline.snapshotDue() || signal;
        if (withSnapshot || diagnosticsDue()) record(withSnapshot);
        progress_.update();
    }
    const double stepping = loop.seconds() - snapshotSeconds_;
    parts_.writer.finish();

    if (const std::int64_t steps = timeline.step() - firstStep; steps > 0) {
        parts_.console.print(
            "{} steps to t = {:g}, {:.4g} ms a step; the energy changed by {:+.1e}", steps,
            timeline.time(), 1e3 * stepping / static_cast<double>(steps), progress_.energyDrift());
    }
    return signal;
}

bool Driver::diagnosticsDue() const {
    return parts_.timeline.step() % parts_.settings.output.diagnosticsEvery == 0 ||
           parts_.timeline.finished();
}

void Driver::step() {
    if (parts_.keeper != nullptr)
        parts_.keeper->beforeStep(parts_.stepper, parts_.timeline, parts_.console);
    const double length = nextStepLength();
    const auto factors = StepFactors::newtonian(length, parts_.timeline.time());
    if (diagnosticsDue() || parts_.timeline.snapshotDue()) parts_.stepper.expectMeasurement();
    if (!parts_.settings.output.timings && !diagnosticsDue()) {
        parts_.stepper.advance(factors);
        return;
    }
    const StageTimes times = parts_.stepper.advanceTimed(factors);
    parts_.log.add(parts_.timeline, times);
    if (parts_.settings.output.timings) printStageTimes(parts_.console, parts_.timeline, times);
}

double Driver::nextStepLength() {
    Timeline& timeline = parts_.timeline;
    if (timeline.schedule().dt) return timeline.advance();
    const double longest = parts_.stepper.safeStep() * parts_.settings.time.dtFactor;
    const bool movesOn = timeline.time() + longest > timeline.time();  // Not so for a NaN.
    if (!movesOn) {
        fail(
            "the automatic time step has shrunk to nothing, as when two bodies collide. Give "
            "--softening");
    }
    return timeline.advance(longest);
}

void Driver::writeFrameIfDue() {
    if (const auto index = parts_.timeline.frameDue())
        parts_.writer.writeFrame(parts_.stepper, *index, parts_.timeline.time());
}

/// Every snapshot is measured first, so none holds a state that has gone wrong.
void Driver::record(bool withSnapshot) {
    const Conserved sums = parts_.stepper.measure();
    if (!std::isfinite(sums.energy())) {
        fail(
            "the energy is not a finite number. Check the units, or try a smaller --dt or more "
            "softening");
    }
    if (diagnosticsDue() || parts_.timeline.snapshotDue()) {
        parts_.log.add(parts_.timeline, parts_.diagnostics.row(sums, parts_.stepper,
                                                               parts_.timeline, parts_.console));
    }
    progress_.noteEnergy(sums.energy());
    parts_.writer.checkForFailure();
    if (!withSnapshot) return;

    const Stopwatch writing;
    if (parts_.keeper != nullptr) parts_.writer.noteMesh(parts_.keeper->mesh());
    parts_.writer.write(parts_.stepper, parts_.timeline);
    snapshotSeconds_ += writing.seconds();
}

void Driver::fail(std::string_view problem) {
    parts_.writer.finish();
    throw std::runtime_error(
        fmt::format("At step {} (t = {:g}) {}. The snapshots so far are sound.",
                    parts_.timeline.step(), parts_.timeline.time(), problem));
}

}  // namespace pmsim
