#include "plan/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pmsim {

Timeline::Timeline(Schedule schedule, std::int64_t step, double time)
    : schedule_(std::move(schedule)), step_(step), time_(time), previousTime_(time) {}

bool Timeline::overrun() const {
    return schedule_.end ? time_ > *schedule_.end + tolerance() : step_ > schedule_.steps;
}

bool Timeline::finished() const {
    return schedule_.end ? time_ >= *schedule_.end : step_ >= schedule_.steps;
}

double Timeline::fractionDone() const {
    if (finished()) return 1;
    if (schedule_.end) return (time_ - schedule_.start) / (*schedule_.end - schedule_.start);
    return static_cast<double>(step_) / static_cast<double>(schedule_.steps.value_or(1));
}

double Timeline::advance(double longest) {
    // With nothing to limit a step and nothing to land on, any length is exact.
    double length = std::isinf(longest) && !nextLanding() ? 1 : longest;
    double next = time_ + length;
    if (const auto dt = schedule_.dt) {
        const double passed = gridStepsPassed();
        next = gridTime(passed + 1);
        length = std::abs(time_ - gridTime(passed)) <= tolerance() && !schedule_.logarithmic
                     ? *dt
                     : next - time_;
    }
    if (const auto landing = nextLanding(); landing && *landing <= next + tolerance()) {
        if (*landing < next - tolerance()) length = *landing - time_;
        next = *landing;
    }
    previousTime_ = std::exchange(time_, next);
    ++step_;
    return length;
}

bool Timeline::outputDue() const {
    return step_ == 0 || finished() || snapshotDue() ||
           std::ranges::binary_search(schedule_.outputTimes, time_);
}

int Timeline::landingNumber() const {
    const auto passed = std::ranges::count_if(
        schedule_.outputTimes, [&](double time) { return time > schedule_.start && time < time_; });
    return step_ == 0 ? 0 : static_cast<int>(passed) + 1;
}

bool Timeline::snapshotDue() const {
    if (schedule_.withoutSnapshots) return false;
    if (std::ranges::binary_search(schedule_.outputTimes, time_)) return true;
    if (schedule_.snapshotSteps) return step_ % *schedule_.snapshotSteps == 0 || finished();
    if (!schedule_.snapshotInterval) return false;
    return step_ == 0 || finished() ||
           intervalsReachedAt(time_, *schedule_.snapshotInterval) >
               intervalsReachedAt(previousTime_, *schedule_.snapshotInterval);
}

std::optional<std::int64_t> Timeline::frameDue() const {
    if (!schedule_.frameInterval) return std::nullopt;
    const double reached = intervalsReachedAt(time_, *schedule_.frameInterval);
    if (step_ > 0 && reached == intervalsReachedAt(previousTime_, *schedule_.frameInterval))
        return std::nullopt;
    return static_cast<std::int64_t>(std::min(reached, 1e18));
}

double Timeline::tolerance() const {
    return 1e-6 * schedule_.dt.value_or(0) * (schedule_.logarithmic ? time_ : 1) +
           8 * std::numeric_limits<double>::epsilon() * std::abs(time_);
}

double Timeline::gridTime(double steps) const {
    const double advance = steps * schedule_.dt.value_or(0);
    return schedule_.logarithmic ? schedule_.start * std::exp(advance) : schedule_.start + advance;
}

double Timeline::gridStepsPassed() const {
    const double dt = schedule_.dt.value_or(1);
    if (!schedule_.logarithmic) return intervalsReachedAt(time_, dt);
    return std::floor(std::log((time_ + tolerance()) / schedule_.start) / dt);
}

std::optional<double> Timeline::nextLanding() const {
    const auto output = std::ranges::upper_bound(schedule_.outputTimes, time_);
    if (output == schedule_.outputTimes.end()) return schedule_.end;
    return std::min(*output, schedule_.end.value_or(*output));
}

double Timeline::intervalsReachedAt(double time, double interval) const {
    return std::floor((time - schedule_.start + tolerance()) / interval);
}

}  // namespace pmsim
