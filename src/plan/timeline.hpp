#pragma once

#include <cstdint>
#include <optional>

#include "plan/schedule.hpp"

namespace pmsim {

/// Walks through a schedule. Fixed steps end on the grid start + n dt, so time never comes from a
/// running sum. Any step is cut short by the end or an output time; the snapshot interval has no
/// effect on the steps. What comes next depends only on the step and the time, so a run can resume.
class Timeline {
public:
    explicit Timeline(const Schedule& schedule) : Timeline(schedule, 0, schedule.start) {}
    Timeline(Schedule schedule, std::int64_t step, double time);

    [[nodiscard]] const Schedule& schedule() const { return schedule_; }
    [[nodiscard]] std::int64_t step() const { return step_; }
    [[nodiscard]] double time() const { return time_; }
    [[nodiscard]] double redshift() const { return schedule_.comoving ? 1 / time_ - 1 : 0; }
    [[nodiscard]] bool finished() const;
    /// Whether a resumed run is already past the end that it was given.
    [[nodiscard]] bool overrun() const;
    [[nodiscard]] double fractionDone() const;

    /// Moves to the end of the next step, and returns its length. `longest`, which may be
    /// infinite, is that length where the schedule has no dt.
    double advance(double longest = 0);

    /// Whether the current step boundary gets a snapshot.
    [[nodiscard]] bool snapshotDue() const;

    [[nodiscard]] bool diagnosticsDue() const {
        return step_ % schedule_.diagnosticsEvery == 0 || finished();
    }

    /// Whether it is the start, the end, a listed time or a snapshot's.
    [[nodiscard]] bool outputDue() const;

    /// Of the start, the listed times and the end, which this is.
    [[nodiscard]] int landingNumber() const;

    /// If it gets a movie's frame, the number of frame intervals since the start.
    [[nodiscard]] std::optional<std::int64_t> frameDue() const;

private:
    /// Times closer than this are the same but for rounding.
    [[nodiscard]] double tolerance() const;
    [[nodiscard]] double gridTime(double steps) const;
    [[nodiscard]] double gridStepsPassed() const;
    [[nodiscard]] std::optional<double> nextLanding() const;
    [[nodiscard]] double intervalsReachedAt(double time, double interval) const;

    Schedule schedule_;
    std::int64_t step_;
    double time_;
    double previousTime_;
};

}  // namespace pmsim
