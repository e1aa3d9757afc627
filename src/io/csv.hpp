#pragma once

#include <iomanip>
#include <sstream>
#include <string>

namespace pmsim {

/// A user's text as one cell, which no spreadsheet takes for a formula.
inline std::string csvText(const std::string& text) {
    std::ostringstream cell;
    cell << std::quoted(text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text, '"', '"');
    return cell.str();
}

}  // namespace pmsim
