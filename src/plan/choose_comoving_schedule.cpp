
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "plan/schedule.hpp"

namespace pmsim {
namespace {

/// Smaller cells resolve faster orbits. Like the automatic step, this goes as their square root. At
/// full resolution, the orbits in haloes are those that cells of an eighth of the softening have.
double automaticStepCount(const GravityConfig& gravity, const Units& units) {
    const double share = std::holds_alternative<AdaptiveConfig>(gravity) ? 0.125 : 1;
    const double cell = share * resolutionOf(gravity) * units.length / cgs::megaparsec;
    return std::ceil(40 / std::sqrt(std::min(cell, 1.0)));
}

void chooseStep(Schedule& schedule, const Settings::Time& time, double automaticCount) {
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
    const double count =
        time.steps ? static_cast<double>(*time.steps) : std::ceil(automaticCount / time.dtFactor);
    const bool counted = !hasStep || (time.steps && time.stepsCameLater == true);
    schedule.dt = counted ? span / count : time.dt.value().value().value;
    refuseIf(schedule.dt < 1e-7,
             "Steps of under 1e-7 in the scale factor are lost to rounding. Take fewer.");
}

void chooseOutputs(Schedule& schedule, const Settings::Output& output) {
    const double end = schedule.end.value();
    for (const double redshift : output.redshifts) {
        const double a = 1 / (1 + redshift);
        // A list may go on beyond where this run stops, and a file's time is often rounded.
        if (a > schedule.start * (1 + 1e-6) && a <= end) schedule.outputTimes.push_back(a);
    }

    if (!output.every && (!output.redshifts.empty() || end == schedule.start)) {
        schedule.snapshotInterval = std::numeric_limits<double>::infinity();
    } else if (const auto every =
                   output.every.value_or(Quantity{(end - schedule.start) / defaultSnapshotCount})) {
        schedule.snapshotInterval = every->value;
    } else {
        schedule.withoutSnapshots = true;
    }
}

}  // namespace

void chooseComovingSchedule(Schedule& schedule, const Settings& request,
                            const GravityConfig& gravity, const Units& units) {
    const Settings::Time& time = request.time;
    const double start = schedule.start;
    refuseIf(time.end.has_value(),
             "A cosmological run stops at a redshift. Give --z-end in place of --t-end.");
    refuseIf(!request.output.times.empty(),
             "A cosmological run lists redshifts. Give output.redshifts in place of output.times.");
    schedule.comoving = time.integrator.value_or(ComovingScheme::BullFrog);
    schedule.logarithmic = time.spacing == StepSpacing::Logarithmic;
    const double finalRedshift = time.finalRedshift.value_or(0);
    schedule.end = time.steps == 0 ? start : 1 / (1 + finalRedshift);
    if (std::abs(*schedule.end / start - 1) < 1e-6) schedule.end = start;
    refuseIf(schedule.end < start,
             "The run starts at z = {:g}, after its end at z = {:g}. Give a lower --z-end.",
             1 / start - 1, finalRedshift);
    chooseStep(schedule, time, automaticStepCount(gravity, units));
    chooseOutputs(schedule, request.output);
}

}  // namespace pmsim
