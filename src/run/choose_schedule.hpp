#pragma once

#include "io/particle_file.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// Resolves the time and output settings for a run that begins, or began, at `start`.
Schedule chooseSchedule(Settings& settings, ParticleFile& input, const Units& units, double start);

}  // namespace pmsim
