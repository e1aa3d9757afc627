#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pmsim {

/// When a run steps, stops and writes snapshots.
struct Schedule {
    double start = 0;
    double dt = 0;
    std::optional<double> end{};  ///< Either this or `steps` is set.
    std::optional<std::int64_t> steps{};
    std::optional<double> snapshotInterval{};  ///< None: only at `outputTimes`.
    std::vector<double> outputTimes{};         ///< Sorted.
};

/// Walks through a schedule. Steps end on the grid start + n dt, so time never comes from a
/// running sum; a step is cut in two where the end or an output time falls inside it. The snapshot
/// interval has no effect on the steps.
class Timeline {
public:
    explicit Timeline(Schedule schedule);

    [[nodiscard]] std::int64_t step() const { return step_; }
    [[nodiscard]] double time() const { return time_; }
    [[nodiscard]] bool finished() const;
    [[nodiscard]] double fractionDone() const;

    /// Moves to the end of the next step, and returns its length.
    double advance();

    /// Whether the current step boundary gets a snapshot.
    [[nodiscard]] bool snapshotDue() const;

private:
    /// Times closer than this are the same but for rounding.
    [[nodiscard]] double tolerance() const;
    [[nodiscard]] std::optional<double> nextLanding() const;
    [[nodiscard]] double intervalsReachedAt(double time, double interval) const;

    Schedule schedule_;
    std::int64_t step_ = 0;
    double time_;
    double previousTime_;
};

}  // namespace pmsim
