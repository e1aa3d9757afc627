#pragma once

#include <fmt/format.h>

#include <ostream>
#include <string_view>
#include <utility>

namespace pmsim {

/// Where a command talks to the user.
class Console {
public:
    Console(std::ostream& out, bool isTerminal) : out_(out), isTerminal_(isTerminal) {}

    [[nodiscard]] bool isTerminal() const { return isTerminal_; }

    /// Only the root speaks. A launcher gives it a terminal even when the output goes to a file.
    void shareAmongRanks(bool isRoot) {
        isTerminal_ = false;
        if (!isRoot) out_.setstate(std::ios::failbit);
    }

    /// Whether any output was lost, as on a full disk.
    [[nodiscard]] bool hasFailed() const { return out_.bad(); }

    /// Prints a line that stays.
    template <class... Arguments>
    void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        clearStatus();
        out_ << fmt::format(format, std::forward<Arguments>(arguments)...) << '\n' << std::flush;
    }

    /// Shows a line that, on a terminal, whatever comes next replaces.
    void showStatus(std::string_view line) {
        clearStatus();
        out_ << line << (isTerminal_ ? "" : "\n") << std::flush;
        statusShown_ = isTerminal_;
    }

    void clearStatus() {
        if (std::exchange(statusShown_, false)) out_ << "\r\x1b[K" << std::flush;
    }

private:
    std::ostream& out_;
    bool isTerminal_;
    bool statusShown_ = false;
};

}  // namespace pmsim
