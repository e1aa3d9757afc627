#include "plan/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "input/cosmology_settings.hpp"
#include "input/input.hpp"
#include "observe/bulk.hpp"
#include "observe/sample.hpp"
#include "physics/external_field.hpp"

namespace pmsim {
namespace {

constexpr double classicDt = 0.01;
constexpr double classicEnd = 7.5;
constexpr double defaultDynamicalTimes = 10;

/// The time in which the median particle goes a radian round the external potentials.
std::optional<double> externalDynamicalTime(const Snapshot& snapshot) {
    const auto field = ExternalField<double>::at(snapshot.time, snapshot.external,
                                                 snapshot.gravitationalConstant());
    std::vector<double> rates;
    for (const Vec3d& position : positionsAt(snapshot, sampleIndices(snapshot.size(), 101)))
        rates.push_back(field.orbitalRateSquared(position));
    const double median = quantile(rates, 0.5);
    return median > 0 ? std::optional(1 / std::sqrt(median)) : std::nullopt;
}

double defaultEnd(const ParticleInput& input, double start) {
    if (input.classic) return classicEnd;
    auto dynamicalTime =
        Bulk::of(input.snapshot).dynamicalTime(input.snapshot.gravitationalConstant());
    if (const auto external = externalDynamicalTime(input.snapshot))
        dynamicalTime = std::min(*external, dynamicalTime.value_or(*external));
    if (!dynamicalTime)
        throw InputError("Nothing in this system sets a time scale. Give --t-end or --steps.");
    return start + roundedToTwoFigures(defaultDynamicalTimes * *dynamicalTime);
}

void chooseEnd(Schedule& schedule, const Settings::Time& time, const ParticleInput& input) {
    if (time.steps && !schedule.dt) {
        schedule.steps = time.steps;
        return;
    }
    double end = time.end.value_or(Quantity{}).value;
    if (time.steps) end = schedule.start + static_cast<double>(*time.steps) * schedule.dt.value();
    if (!time.steps && !time.end) end = defaultEnd(input, schedule.start);
    refuseIf(end < schedule.start,
             "time.end is {}, but the input starts at t = {}. Give a later --t-end.", end,
             schedule.start);
    if (schedule.dt && *schedule.dt < 1e-12 * std::max(std::abs(schedule.start), std::abs(end))) {
        throw InputError(
            "time.dt is {}, under 1e-12 of the run's times, which cannot be "
            "counted that finely. Give a larger --dt.",
            *schedule.dt);
    }
    schedule.end = end;
}

void chooseOutputTimes(Schedule& schedule, const std::vector<Quantity>& listed) {
    if (listed.empty()) return;
    if (!schedule.end) {
        throw InputError(
            "With an automatic dt, --steps may end before output.times. Give --t-end instead.");
    }
    const double end = *schedule.end;
    const double rounding = 1e-12 * std::max(std::abs(schedule.start), std::abs(end));
    for (const auto& [time, unit] : listed) {
        refuseIf(time < schedule.start || time > end + rounding,
                 "output.times lists {}, but the run goes from {} to {}. Remove it, "
                 "or run for longer.",
                 time, schedule.start, end);
        schedule.outputTimes.push_back(time > end - rounding ? end : time);
    }
}

void chooseSnapshots(Schedule& schedule, const Settings::Output& output) {
    const double duration = schedule.end.value_or(schedule.start) - schedule.start;
    if (output.every) {
        if (*output.every) schedule.snapshotInterval = (*output.every)->value;
        schedule.withoutSnapshots = !*output.every && output.times.empty();
    } else if (duration > 0) {
        schedule.snapshotInterval = duration / defaultSnapshotCount;
    } else {
        schedule.snapshotSteps = std::max<std::int64_t>(
            1, divideRoundingUp(schedule.steps.value_or(0), defaultSnapshotCount));
    }
}

/// A drift of a few units in the last place is mostly rounding.
void noteRoundedDrift(ParticleInput& input, double dt) {
    const Snapshot& snapshot = input.snapshot;
    if (snapshot.precision() == Precision::Double) return;
    const std::vector<std::size_t> sample = sampleIndices(snapshot.size(), 101);
    const std::vector<Vec3d> positions = positionsAt(snapshot, sample);
    const std::vector<Vec3d> velocities =
        vectorsAt(snapshot, sample, [](const auto& set, std::size_t i) { return set.velocity[i]; });
    std::vector<double> fractions;
    for (std::size_t n = 0; n < sample.size(); ++n) {
        if (const double drift = norm(velocities[n]) * dt; drift > 0)
            fractions.push_back(drift / norm(positions[n]));
    }
    if (fractions.empty() || quantile(fractions, 0.5) > 100 * std::numeric_limits<float>::epsilon())
        return;
    input.notes.emplace_back(
        "A step moves most particles so little that single precision spoils the "
        "motion. Use a larger --dt, or direct summation with --precision double.");
}

}  // namespace

std::optional<double> fixedStep(const Settings::Time& time, const ParticleInput& input) {
    if (time.dt && *time.dt) return (*time.dt)->value;
    return !time.dt && input.classic ? std::optional(classicDt) : std::nullopt;
}

Schedule chooseSchedule(const Settings& request, ParticleInput& input, const GravityConfig& gravity,
                        double start) {
    Schedule schedule{.start = start, .diagnosticsEvery = request.output.diagnosticsEvery};
    if (const auto& every = request.output.framesEvery) schedule.frameInterval = every->value;
    if (input.snapshot.cosmology) {
        chooseComovingSchedule(schedule, request, gravity, input.snapshot.units.value());
    } else {
        refuseComovingSchedule(request);
        schedule.dt = fixedStep(request.time, input);
        schedule.dtFactor = request.time.dtFactor;
        if (schedule.dt) noteRoundedDrift(input, *schedule.dt);
        chooseEnd(schedule, request.time, input);
        chooseOutputTimes(schedule, request.output.times);
        chooseSnapshots(schedule, request.output);
    }
    for (const double end : request.time.formerEnds) {
        if (end > start && end < schedule.end.value_or(INFINITY))
            schedule.outputTimes.push_back(end);
    }
    std::ranges::sort(schedule.outputTimes);
    return schedule;
}

}  // namespace pmsim
