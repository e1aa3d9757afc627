#include "run/stop_request.hpp"

#include <atomic>

namespace pmsim {
namespace {

std::atomic<int> received = 0;

}  // namespace

StopRequest::StopRequest(std::optional<double> wallLimit, const Stopwatch& sinceLaunch,
                         const Ranks& ranks)
    : wallLimit_(wallLimit), sinceLaunch_(sinceLaunch), ranks_(ranks) {
    received = 0;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU}) {
        struct sigaction& previous = previousActions_[signal];
        sigaction(signal, nullptr, &previous);  // It fails only for a signal that does not exist.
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

StopRequest::~StopRequest() {
    for (const auto& [signal, previous] : previousActions_) sigaction(signal, &previous, nullptr);
}

std::optional<int> StopRequest::signal() const {
    int number = received;
    if (number == 0 && wallLimit_ && sinceLaunch_.seconds() >= *wallLimit_) number = SIGALRM;
    number = ranks_.largest(number);
    return number != 0 ? std::optional(number) : std::nullopt;
}

}  // namespace pmsim
