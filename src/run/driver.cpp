#include "run/driver.hpp"

#include <cmath>
#include <stdexcept>

namespace pmsim {

Driver::Driver(const Parts& parts)
    : parts_(parts), progress_(parts.console, parts.timeline, parts.expansion != nullptr) {}

void Driver::recordStart(const std::optional<ForceError>& error) {
    writeLightOutputs();
    record(parts_.timeline.snapshotDue(), error);
}

std::optional<int> Driver::run(const StopRequest& stop) {
    const Timeline& timeline = parts_.timeline;
    const Stopwatch loop;
    outputSeconds_ = 0;

    std::optional<int> signal;
    while (!timeline.finished() && !signal) {
        step();
        if (parts_.expansion != nullptr)
            parts_.expansion->afterStep(parts_.stepper, timeline.time());
        writeLightOutputs();
        if (!timeline.finished()) signal = stop.signal();
        const bool withSnapshot = timeline.snapshotDue() || signal;
        if (withSnapshot || diagnosticsDue()) record(withSnapshot);
        progress_.update();
    }
    const double stepping = loop.seconds() - outputSeconds_;
    if (!signal) parts_.writer.dropStopSnapshot();
    parts_.writer.finish();

    progress_.printSummary(stepping);
    return signal;
}

bool Driver::diagnosticsDue() const {
    return parts_.timeline.step() % parts_.settings.output.diagnosticsEvery == 0 ||
           parts_.timeline.finished();
}

void Driver::step() {
    if (parts_.keeper != nullptr)
        parts_.keeper->beforeStep(parts_.stepper, parts_.timeline, parts_.console);
    const StepFactors factors = nextStep();
    if (diagnosticsDue() || parts_.timeline.snapshotDue()) parts_.stepper.expectMeasurement();
    if (!parts_.settings.output.timings && !diagnosticsDue()) {
        parts_.stepper.advance(factors);
        return;
    }
    const StageTimes times = parts_.stepper.advanceTimed(factors);
    parts_.log.add(parts_.timeline, times);
    if (parts_.settings.output.timings) printStageTimes(parts_.console, parts_.timeline, times);
}

StepFactors Driver::nextStep() {
    const double length = nextStepLength();
    const double end = parts_.timeline.time();
    return parts_.expansion != nullptr ? parts_.expansion->stepTo(end)
                                       : StepFactors::newtonian(length, end);
}

double Driver::nextStepLength() {
    Timeline& timeline = parts_.timeline;
    if (timeline.schedule().dt) return timeline.advance();
    double longest = parts_.stepper.safeStep() * parts_.settings.time.dtFactor;
    if (parts_.keeper != nullptr) longest = std::min(longest, parts_.keeper->longestStep());
    const bool movesOn = timeline.time() + longest > timeline.time();  // Not so for a NaN.
    if (!movesOn) {
        fail(
            "the automatic time step has shrunk to nothing, as when two bodies collide. Give "
            "--softening");
    }
    return timeline.advance(longest);
}

void Driver::writeLightOutputs() {
    const Timeline& timeline = parts_.timeline;
    if (parts_.settings.output.power == true && timeline.outputDue()) {
        const Stopwatch measuring;
        parts_.log.add(timeline, parts_.stepper.powerSpectrum(),
                       parts_.expansion != nullptr ? 1 / timeline.time() - 1 : 0);
        outputSeconds_ += measuring.seconds();
    }
    if (parts_.settings.output.fields.density && timeline.outputDue() && !timeline.snapshotDue()) {
        const Stopwatch writing;
        parts_.writer.writeGrid(parts_.stepper, timeline);
        outputSeconds_ += writing.seconds();
    }
    if (const auto index = parts_.timeline.frameDue())
        parts_.writer.writeFrame(parts_.stepper, *index, parts_.timeline.time());
}

/// Every snapshot is measured first, so none holds a state that has gone wrong.
void Driver::record(bool withSnapshot, std::optional<ForceError> error) {
    const Conserved sums = parts_.stepper.measure();
    if (!std::isfinite(sums.energy())) {
        fail(
            "the energy is not a finite number. Check the units, or try a smaller --dt or more "
            "softening");
    }
    if (withSnapshot) {
        const Stopwatch taking;
        const bool checks =
            !error && parts_.timeline.snapshotDue() && parts_.diagnostics.checksForces();
        const Snapshot& snapshot =
            parts_.writer.take(parts_.stepper, parts_.timeline.time(), checks);
        if (checks) error = parts_.diagnostics.forceErrorOf(snapshot);
        outputSeconds_ += taking.seconds();
    }
    if (diagnosticsDue() || parts_.timeline.snapshotDue()) {
        parts_.log.add(parts_.timeline, parts_.diagnostics.row(sums, error, parts_.stepper,
                                                               parts_.timeline, parts_.console));
    }
    progress_.noteEnergyError(parts_.diagnostics.energyError(sums, parts_.timeline.time()));
    parts_.writer.checkForFailure();
    if (!withSnapshot) return;

    const Stopwatch writing;
    if (parts_.keeper != nullptr) parts_.writer.noteMesh(parts_.keeper->state());
    if (parts_.expansion != nullptr) parts_.writer.noteExpansionWork(parts_.expansion->work());
    parts_.writer.write(parts_.stepper, parts_.timeline);
    outputSeconds_ += writing.seconds();
}

void Driver::fail(std::string_view problem) {
    parts_.writer.finish();
    throw std::runtime_error(
        fmt::format("At step {} (t = {:g}) {}. The snapshots so far are sound.",
                    parts_.timeline.step(), parts_.timeline.time(), problem));
}

}  // namespace pmsim
