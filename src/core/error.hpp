#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace pmsim {

/// A fault in what the user gave us; the message names the place and the remedy. Exit status 2.
/// Any other exception is a failure of the run, with exit status 1.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    template <class First, class... Rest>
    InputError(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : std::runtime_error(
              fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// The input may be sound, but it is too large, or the system will not let it be read.
class UnavailableError : public InputError {
public:
    using InputError::InputError;
};

template <class... Arguments>
void refuseIf(bool wrong, fmt::format_string<const Arguments&...> format,
              const Arguments&... arguments) {
    if (wrong) throw InputError(fmt::format(format, arguments...));
}

}  // namespace pmsim
