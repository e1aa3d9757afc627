#include "run/choose_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/bulk.hpp"
#include "analysis/sample.hpp"
#include "core/error.hpp"
#include "physics/external_field.hpp"
#include "run/input.hpp"

namespace pmsim {
namespace {

constexpr double classicDt = 0.01;
constexpr double classicEnd = 7.5;
constexpr double defaultDynamicalTimes = 10;

/// The time in which the median particle goes a radian round the external potentials.
std::optional<double> externalDynamicalTime(const Snapshot& snapshot, const Units& units) {
    const auto field =
        ExternalField<double>::at(snapshot.time, snapshot.external, units.gravitationalConstant);
    std::vector<double> rates;
    for (const Vec3d& position : positionsAt(snapshot, sampleIndices(snapshot.size(), 101))) {
        rates.push_back(field.orbitalRateSquared(position));
    }
    const double median = quantile(rates, 0.5);
    return median > 0 ? std::optional(1 / std::sqrt(median)) : std::nullopt;
}

double defaultEnd(const ParticleFile& input, const Units& units, double start) {
    if (input.classic) return classicEnd;
    auto dynamicalTime = Bulk::of(input.snapshot).dynamicalTime(units.gravitationalConstant);
    if (const auto external = externalDynamicalTime(input.snapshot, units)) {
        dynamicalTime = std::min(*external, dynamicalTime.value_or(*external));
    }
    if (!dynamicalTime) {
        throw InputError("Nothing in this system sets a time scale. Give --t-end or --steps.");
    }
    return start + roundedToTwoFigures(defaultDynamicalTimes * *dynamicalTime);
}

void chooseEnd(Schedule& schedule, Settings::Time& time, const ParticleFile& input,
               const Units& units) {
    if (time.steps && !schedule.dt) {
        schedule.steps = time.steps;
        return;
    }
    if (!time.steps && !time.end) time.end = {defaultEnd(input, units, schedule.start)};
    const double end = time.end ? toRunUnits(*time.end, Dimension::Time, units, "time.end")
                                : schedule.start + static_cast<double>(time.steps.value_or(0)) *
                                                       schedule.dt.value_or(0);
    if (end < schedule.start) {
        throw InputError(
            fmt::format("time.end is {}, but the input starts at t = {}. Give a later --t-end.",
                        end, schedule.start));
    }
    if (schedule.dt && *schedule.dt < 1e-12 * std::max(std::abs(schedule.start), std::abs(end))) {
        throw InputError(
            fmt::format("time.dt is {}, under 1e-12 of the run's times, which cannot be "
                        "counted that finely. Give a larger --dt.",
                        *schedule.dt));
    }
    schedule.end = end;
}

void chooseOutputTimes(Schedule& schedule, std::vector<Quantity>& listed, const Units& units) {
    if (listed.empty()) return;
    if (!schedule.end) {
        throw InputError(
            "With an automatic dt, --steps may end before output.times. Give --t-end instead.");
    }
    const double end = *schedule.end;
    const double rounding = 1e-12 * std::max(std::abs(schedule.start), std::abs(end));
    for (Quantity& quantity : listed) {
        const double time = toRunUnits(quantity, Dimension::Time, units, "output.times");
        if (time < schedule.start || time > end + rounding) {
            throw InputError(
                fmt::format("output.times lists {}, but the run goes from {} to {}. Remove it, "
                            "or run for longer.",
                            time, schedule.start, end));
        }
        schedule.outputTimes.push_back(time > end - rounding ? end : time);
    }
}

void chooseSnapshots(Schedule& schedule, std::optional<std::optional<Quantity>>& every,
                     const Units& units) {
    if (!every && schedule.steps) {
        schedule.snapshotSteps =
            std::max<std::int64_t>(1, divideRoundingUp(*schedule.steps, defaultSnapshotCount));
        return;
    }
    const double duration = schedule.end.value_or(schedule.start) - schedule.start;
    if (!every && duration == 0) {  // It stays open, for when the run is resumed.
        schedule.snapshotSteps = 1;
    } else if (auto& interval = settle(every, Quantity{duration / defaultSnapshotCount})) {
        schedule.snapshotInterval = toRunUnits(*interval, Dimension::Time, units, "output.every");
    }
}

/// A drift of a few units in the last place is mostly rounding.
void noteRoundedDrift(ParticleFile& input, double dt) {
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

void addFormerEnds(Schedule& schedule, const Settings::Time& time) {
    for (const double end : time.formerEnds) {
        if (end > schedule.start && end < schedule.end.value_or(INFINITY))
            schedule.outputTimes.push_back(end);
    }
    std::ranges::sort(schedule.outputTimes);
}

Schedule chooseSchedule(Settings& settings, ParticleFile& input, const Units& units, double start) {
    Schedule schedule;
    schedule.start = start;
    if (auto& dt = settle(settings.time.dt,
                          input.classic ? std::optional(Quantity{classicDt}) : std::nullopt)) {
        schedule.dt = toRunUnits(*dt, Dimension::Time, units, "time.dt");
        noteRoundedDrift(input, *schedule.dt);
    }
    chooseEnd(schedule, settings.time, input, units);
    chooseOutputTimes(schedule, settings.output.times, units);
    addFormerEnds(schedule, settings.time);
    chooseSnapshots(schedule, settings.output.every, units);
    schedule.withoutSnapshots =
        !schedule.snapshotInterval && !schedule.snapshotSteps && settings.output.times.empty();
    if (auto& every = settings.output.framesEvery)
        schedule.frameInterval = toRunUnits(*every, Dimension::Time, units, "output.frames_every");
    return schedule;
}

}  // namespace pmsim
