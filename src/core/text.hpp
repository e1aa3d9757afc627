// Reading words and numbers as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmsim {

std::string lowerCase(std::string_view text);

/// Without blanks at either end.
std::string_view trimmed(std::string_view text);

/// The pieces of `text` between any of the `separators`, without empty ones.
std::vector<std::string_view> splitAtAny(std::string_view text, std::string_view separators);

/// The number that is all of `text`, which may have a leading + or Fortran's D for its exponent.
std::optional<double> parseNumber(std::string_view text);

/// How many characters must be inserted, removed or changed to turn one word into the other.
std::size_t editDistance(std::string_view from, std::string_view to);

/// Such as "1.5 GiB".
std::string formatBytes(double bytes);

}  // namespace pmsim
