#pragma once

#include "io/particle_file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

inline constexpr std::int64_t defaultSnapshotCount = 5;

/// When a run steps, stops and writes snapshots.
struct Schedule {
    double start = 0;
    std::optional<double> dt{};   ///< None: each step's length is given as it comes.
    double dtFactor = 1;          ///< Multiplies those.
    std::optional<double> end{};  ///< Either this or `steps` is set.
    std::optional<std::int64_t> steps{};
    std::optional<double> snapshotInterval{};     ///< With this or `snapshotSteps`, the start and
    std::optional<std::int64_t> snapshotSteps{};  ///< the end get snapshots too.
    std::vector<double> outputTimes{};            ///< Sorted.
    std::optional<double> frameInterval{};
    std::int64_t diagnosticsEvery = 1;
    std::optional<ComovingScheme> comoving{};  ///< If set, the time is the scale factor.
    bool logarithmic = false;                  ///< dt is a step in the logarithm of the time.
    bool withoutSnapshots = false;             ///< Not even at `outputTimes`.
};

/// The length of every step, unless that is automatic.
std::optional<double> fixedStep(const Settings::Time& time, const ParticleInput& input);

/// For a run that begins, or began, at `start`.
Schedule chooseSchedule(const Settings& request, ParticleInput& input, const GravityConfig& gravity,
                        double start);

/// The part of that for a cosmological run.
void chooseComovingSchedule(Schedule& schedule, const Settings& request,
                            const GravityConfig& gravity, const Units& units);

}  // namespace pmsim
