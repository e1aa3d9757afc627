#pragma once

#include <atomic>
#include <csignal>
#include <map>
#include <optional>

#include "core/interface.hpp"
#include "core/ranks.hpp"
#include "core/stopwatch.hpp"

namespace pmsim {

/// While this lives, signals that would kill the run ask it to save and stop. A second SIGINT
/// kills; batch systems repeat the others, so they never do.
class StopRequest : Immovable {
public:
    /// The limit is in seconds on `sinceLaunch`.
    StopRequest(std::optional<double> wallLimit, const Stopwatch& sinceLaunch, const Ranks& ranks)
        : wallLimit_(wallLimit), sinceLaunch_(sinceLaunch), ranks_(ranks) {
        received = 0;
        for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU}) {
            struct sigaction& previous = previousActions_[signal];
            sigaction(signal, nullptr, &previous);  // Only an unknown signal fails.
            // What nohup ignores stays ignored.
            if (previous.sa_handler != SIG_DFL && signal != SIGINT && signal != SIGTERM) continue;
            struct sigaction action{};
            action.sa_handler = [](int number) {
                int none = 0;
                received.compare_exchange_strong(none, number);
            };
            action.sa_flags = SA_RESTART | (signal == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
            sigaction(signal, &action, nullptr);
        }
    }

    ~StopRequest() {
        for (const auto& [signal, previous] : previousActions_)
            sigaction(signal, &previous, nullptr);
    }

    /// The signal that asked, or SIGALRM once the wall limit has passed, on any rank.
    [[nodiscard]] std::optional<int> signal() const {
        int number = received;
        if (number == 0 && wallLimit_ && sinceLaunch_.seconds() >= *wallLimit_) number = SIGALRM;
        number = ranks_.largest(number);
        return number != 0 ? std::optional(number) : std::nullopt;
    }

private:
    static inline std::atomic<int> received = 0;
    std::optional<double> wallLimit_;
    Stopwatch sinceLaunch_;
    Ranks ranks_;
    std::map<int, struct sigaction> previousActions_;
};

}  // namespace pmsim
