#pragma once

#include <csignal>
#include <optional>

#include "core/ranks.hpp"
#include "run/stopwatch.hpp"

namespace pmsim {

/// While this lives, SIGINT and SIGTERM ask the run to save and stop, in place of killing it. A
/// second SIGINT kills; batch systems repeat SIGTERM, so that never does.
class StopRequest {
public:
    /// The limit is in seconds on `sinceLaunch`.
    StopRequest(std::optional<double> wallLimit, const Stopwatch& sinceLaunch, const Ranks& ranks);
    StopRequest(const StopRequest&) = delete;
    StopRequest& operator=(const StopRequest&) = delete;
    StopRequest(StopRequest&&) = delete;
    StopRequest& operator=(StopRequest&&) = delete;
    ~StopRequest();

    /// The signal that asked, or SIGALRM once the wall limit has passed, on any rank.
    [[nodiscard]] std::optional<int> signal() const;

private:
    std::optional<double> wallLimit_;
    Stopwatch sinceLaunch_;
    Ranks ranks_;
    struct sigaction previousInterrupt_{};
    struct sigaction previousTerminate_{};
};

}  // namespace pmsim
