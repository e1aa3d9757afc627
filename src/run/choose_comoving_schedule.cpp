#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "run/choose_schedule.hpp"
#include "run/gravity_checks.hpp"
#include "run/input.hpp"

namespace pmsim {
namespace {

/// Smaller cells resolve faster orbits. Like the automatic step, this goes as their square root.
double automaticStepCount(const PmConfig& mesh, const Units& units) {
    const double cell = mesh.finestSpacing() * units.length / cgs::megaparsec;
    return std::ceil(40 / std::sqrt(std::min(cell, 1.0)));
}

double plainNumber(const Quantity& quantity, std::string_view key) {
    refuseIf(
        !quantity.unit.empty(),
        fmt::format("In a cosmological run, {} is an interval of the scale factor. Drop its unit.",
                    key));
    return quantity.value;
}

/// The step is settled and the count dropped, so that a resumed run can go on to a later end.
void chooseStep(Schedule& schedule, Settings::Time& time, double automaticCount) {
    const double end = schedule.end.value();
    const double span =
        schedule.logarithmic ? std::log(end / schedule.start) : end - schedule.start;
    if (span == 0) {
        schedule.dt = 1;
        return;
    }
    const bool hasStep = time.dt && *time.dt;
    refuseIf(hasStep && time.steps && !time.stepsCameLater,
             "In a cosmological run, time.dt and time.steps both say how long a step is. Set one "
             "to auto.");
    refuseIf((hasStep || time.steps) && time.dtFactor != 1,
             "--dt-factor scales the automatic step, and this run has its own. Drop one.");
    if (!hasStep || (time.steps && time.stepsCameLater == true)) {
        const double count = time.steps ? static_cast<double>(*time.steps)
                                        : std::ceil(automaticCount / time.dtFactor);
        time.dt = Quantity{span / count};
    }
    time.steps.reset();
    time.dtFactor = 1;
    schedule.dt = plainNumber(time.dt.value().value(), "time.dt");
    refuseIf(schedule.dt < 1e-7,
             "Steps of under 1e-7 in the scale factor are lost to rounding. Take fewer.");
}

void chooseOutputs(Schedule& schedule, Settings::Output& output) {
    const double end = schedule.end.value();
    for (const double redshift : output.redshifts) {
        const double a = 1 / (1 + redshift);
        // A list may go on beyond where this run stops, and a file's time is often rounded.
        if (a > schedule.start * (1 + 1e-6) && a <= end) schedule.outputTimes.push_back(a);
    }
    if (output.framesEvery)
        schedule.frameInterval = plainNumber(*output.framesEvery, "output.frames_every");

    if (!output.every && (!output.redshifts.empty() || end == schedule.start)) {
        schedule.snapshotInterval = std::numeric_limits<double>::infinity();
    } else if (const auto every =
                   settle(output.every, Quantity{(end - schedule.start) / defaultSnapshotCount})) {
        schedule.snapshotInterval = plainNumber(*every, "output.every");
    } else {
        schedule.withoutSnapshots = true;
    }
}

}  // namespace

Schedule chooseComovingSchedule(Settings& settings, const PmConfig& mesh, const Units& units,
                                double start) {
    Settings::Time& time = settings.time;
    refuseIf(time.end.has_value(),
             "A cosmological run stops at a redshift. Give --z-end in place of --t-end.");
    refuseIf(!settings.output.times.empty(),
             "A cosmological run lists redshifts. Give output.redshifts in place of output.times.");
    settle(time.integrator, Integrator::BullFrog);

    Schedule schedule;
    schedule.start = start;
    schedule.logarithmic = settle(time.spacing, StepSpacing::Linear) == StepSpacing::Logarithmic;
    const double finalRedshift = settle(time.finalRedshift, 0.0);
    schedule.end = time.steps == 0 ? start : 1 / (1 + finalRedshift);
    if (std::abs(*schedule.end / start - 1) < 1e-6) schedule.end = start;
    refuseIf(
        schedule.end < start,
        fmt::format("The run starts at z = {:g}, after its end at z = {:g}. Give a lower --z-end.",
                    1 / start - 1, finalRedshift));
    chooseStep(schedule, time, automaticStepCount(mesh, units));
    chooseOutputs(schedule, settings.output);
    addFormerEnds(schedule, time);
    return schedule;
}

}  // namespace pmsim
