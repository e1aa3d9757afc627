#pragma once

#include <utility>

#include "backend/stage_times.hpp"
#include "core/stopwatch.hpp"

namespace pmsim::cpu {

/// Times the stages of one step, between `start` and `stop`.
class StageClock {
public:
    void start() { *this = {}; }

    /// Charges the time since the last call to `stage`.
    void lap(Stage stage) { times_[stage] += 1e3 * std::exchange(watch_, {}).seconds(); }

    [[nodiscard]] StageTimes stop() const { return times_; }

private:
    Stopwatch watch_;
    StageTimes times_;
};

}  // namespace pmsim::cpu
