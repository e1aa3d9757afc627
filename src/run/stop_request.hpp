#pragma once

#include <csignal>
#include <map>
#include <optional>

#include "core/interface.hpp"
#include "core/ranks.hpp"
#include "core/stopwatch.hpp"

namespace pmsim {

/// While this lives, signals that would kill the run ask it to save and stop. A second SIGINT
/// kills; batch systems repeat the others, so they never do.
class StopRequest : Pinned {
public:
    /// The limit is in seconds on `sinceLaunch`.
    StopRequest(std::optional<double> wallLimit, const Stopwatch& sinceLaunch, const Ranks& ranks);
    ~StopRequest();

    /// The signal that asked, or SIGALRM once the wall limit has passed, on any rank.
    [[nodiscard]] std::optional<int> signal() const;

private:
    std::optional<double> wallLimit_;
    Stopwatch sinceLaunch_;
    Ranks ranks_;
    std::map<int, struct sigaction> previousActions_;
};

}  // namespace pmsim
