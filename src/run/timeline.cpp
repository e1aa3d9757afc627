#include "run/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pmsim {

Timeline::Timeline(Schedule schedule)
    : schedule_(std::move(schedule)), time_(schedule_.start), previousTime_(time_) {}

bool Timeline::finished() const {
    return schedule_.end ? time_ >= *schedule_.end : step_ >= schedule_.steps;
}

double Timeline::fractionDone() const {
    if (finished()) return 1;
    if (schedule_.end) return (time_ - schedule_.start) / (*schedule_.end - schedule_.start);
    return static_cast<double>(step_) / static_cast<double>(schedule_.steps.value_or(1));
}

double Timeline::advance() {
    const auto gridTime = [&](double n) { return schedule_.start + n * schedule_.dt; };
    const double passed = intervalsReachedAt(time_, schedule_.dt);
    double next = gridTime(passed + 1);
    const bool onGrid = std::abs(time_ - gridTime(passed)) <= tolerance();
    double length = onGrid ? schedule_.dt : next - time_;

    if (const auto landing = nextLanding(); landing && *landing <= next + tolerance()) {
        if (*landing < next - tolerance()) length = *landing - time_;
        next = *landing;
    }
    previousTime_ = std::exchange(time_, next);
    ++step_;
    return length;
}

bool Timeline::snapshotDue() const {
    if (std::ranges::binary_search(schedule_.outputTimes, time_)) return true;
    if (!schedule_.snapshotInterval) return false;
    return step_ == 0 || finished() ||
           intervalsReachedAt(time_, *schedule_.snapshotInterval) >
               intervalsReachedAt(previousTime_, *schedule_.snapshotInterval);
}

double Timeline::tolerance() const {
    return 1e-6 * schedule_.dt + 8 * std::numeric_limits<double>::epsilon() * std::abs(time_);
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
