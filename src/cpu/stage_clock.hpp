#pragma once

#include <chrono>

#include "backend/stage_times.hpp"

namespace pmsim::cpu {

/// Times the stages of one step, between `start` and `stop`.
class StageClock {
public:
    void start() {
        times_ = {};
        last_ = Clock::now();
    }

    /// Charges the time since the last call to `stage`.
    void lap(Stage stage) {
        const auto now = Clock::now();
        times_[stage] += std::chrono::duration<double, std::milli>(now - last_).count();
        last_ = now;
    }

    [[nodiscard]] StageTimes stop() const { return times_; }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point last_;
    StageTimes times_;
};

}  // namespace pmsim::cpu
