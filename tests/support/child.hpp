#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "core/text.hpp"

namespace pmsim::test {

/// The real program, in a process of its own.
class Child {
public:
    /// Every signal has its default action, whatever started the tests, but for one that is
    /// `ignored`.
    explicit Child(const std::string& commandLine, const char* output = "/dev/null",
                   int ignored = 0) {
        std::vector<std::string> words{PMSIM_PROGRAM};
        for (const auto word : splitAtAny(commandLine, " ")) words.emplace_back(word);
        std::vector<char*> arguments;
        arguments.reserve(words.size() + 1);
        for (std::string& word : words) arguments.push_back(word.data());
        arguments.push_back(nullptr);

        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output, O_WRONLY, 0);
        posix_spawnattr_t signals;
        posix_spawnattr_init(&signals);
        sigset_t defaults;
        sigfillset(&defaults);
        if (ignored != 0) sigdelset(&defaults, ignored);
        posix_spawnattr_setsigdefault(&signals, &defaults);
        posix_spawnattr_setflags(&signals, POSIX_SPAWN_SETSIGDEF);
        const auto handler = std::signal(ignored, SIG_IGN);
        const int error =
            posix_spawn(&id_, PMSIM_PROGRAM, &files, &signals, arguments.data(), environ);
        static_cast<void>(std::signal(ignored, handler));
        posix_spawnattr_destroy(&signals);
        posix_spawn_file_actions_destroy(&files);
        if (error != 0) throw std::runtime_error("cannot start " PMSIM_PROGRAM);
    }

    /// Returns early if the child ends.
    void waitForFile(const std::filesystem::path& path) const {
        siginfo_t info{};
        while (!std::filesystem::exists(path) &&
               waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0) {
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }

    void send(int signal) const { kill(id_, signal); }

    /// Returns the exit status, or minus the signal if that killed it.
    [[nodiscard]] int wait() const {
        int status = 0;
        waitpid(id_, &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }

    [[nodiscard]] int stopWith(int signal) const {
        send(signal);
        return wait();
    }

private:
    pid_t id_ = 0;
};

}  // namespace pmsim::test
