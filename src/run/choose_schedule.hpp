#pragma once

#include "io/particle_file.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"

namespace pmsim {

inline constexpr std::int64_t defaultSnapshotCount = 5;

/// Adds those within the run to its output times, and sorts these.
void addFormerEnds(Schedule& schedule, const Settings::Time& time);

/// Resolves the time and output settings for a run that begins, or began, at `start`.
Schedule chooseSchedule(Settings& settings, ParticleFile& input, const Units& units, double start);

/// The same for a cosmological run, whose time is the scale factor.
Schedule chooseComovingSchedule(Settings& settings, const PmConfig& mesh, const Units& units,
                                double start);

}  // namespace pmsim
