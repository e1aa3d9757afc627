#pragma once

#include <cstddef>
#include <vector>

#include "backend/stage_times.hpp"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

/// Times the stages of one step with events. Outside `start` and `stop` it costs nothing.
/// A stage on the host is timed too: the idle device stamps each event as it is recorded.
class StageClock {
public:
    void start() {
        stages_.clear();
        running_ = true;
        record();
    }

    /// Charges the time since the last call to `stage`.
    void lap(Stage stage) {
        if (!running_) return;
        stages_.push_back(stage);
        record();
    }

    StageTimes stop() {
        running_ = false;
        waitForStream();
        StageTimes times;
        for (std::size_t lap = 0; lap < stages_.size(); ++lap) {
            float milliseconds = 0;
            PMSIM_CHECK(
                cudaEventElapsedTime(&milliseconds, events_[lap].get(), events_[lap + 1].get()));
            times[stages_[lap]] += milliseconds;
        }
        return times;
    }

private:
    void record() {
        if (events_.size() <= stages_.size()) events_.push_back(makeEvent(cudaEventDefault));
        PMSIM_CHECK(cudaEventRecord(events_[stages_.size()].get(), cudaStreamPerThread));
    }

    bool running_ = false;
    std::vector<Stage> stages_;
    std::vector<Event> events_;
};

}  // namespace pmsim::gpu
