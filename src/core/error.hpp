#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace pmsim {

/// A fault in what the user gave us; the message names the place and the remedy. Exit status 2.
/// Any other exception is a failure of the run, with exit status 1.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The input may be sound, but it is too large, or the system will not let it be read.
class UnavailableError : public InputError {
public:
    using InputError::InputError;
};

inline void refuseIf(bool wrong, std::string_view message) {
    if (wrong) throw InputError(std::string(message));
}

}  // namespace pmsim
