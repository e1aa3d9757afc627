#include "run/stop_request.hpp"

#include <atomic>

namespace pmsim {
namespace {

std::atomic<int> received = 0;

void install(int signal, int flags, struct sigaction& previous) {
    struct sigaction action{};
    action.sa_handler = [](int number) { received = number; };
    action.sa_flags = SA_RESTART | flags;
    sigaction(signal, &action, &previous);  // It fails only for a signal that does not exist.
}

}  // namespace

StopRequest::StopRequest(std::optional<double> wallLimit, const Stopwatch& sinceLaunch,
                         const Ranks& ranks)
    : wallLimit_(wallLimit), sinceLaunch_(sinceLaunch), ranks_(ranks) {
    received = 0;
    install(SIGINT, static_cast<int>(SA_RESETHAND), previousInterrupt_);
    install(SIGTERM, 0, previousTerminate_);
}

StopRequest::~StopRequest() {
    sigaction(SIGINT, &previousInterrupt_, nullptr);
    sigaction(SIGTERM, &previousTerminate_, nullptr);
}

std::optional<int> StopRequest::signal() const {
    int number = received;
    if (number == 0 && wallLimit_ && sinceLaunch_.seconds() >= *wallLimit_) number = SIGALRM;
    number = ranks_.largest(number);
    return number != 0 ? std::optional(number) : std::nullopt;
}

}  // namespace pmsim
