#include "io/table/text_cells.hpp"

#include <algorithm>
#include <array>

namespace pmsim::text {
namespace {

/// Blanks, quotes, the CR of a CRLF and the Ctrl-Z that ends old DOS files.
bool isPadding(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '"' || c == '\'' || c == '\x1a';
}

/// A spreadsheet's error value starts with # too, but the row that it spoils must not vanish.
bool startsComment(std::string_view text) {
    constexpr std::array<std::string_view, 7> errors{"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                                     "#NUM!",   "#REF!", "#VALUE!"};
    const bool isMarked = text.starts_with('#') || text.starts_with('%') || text.starts_with('!');
    return isMarked && std::ranges::none_of(
                           errors, [&](std::string_view error) { return text.starts_with(error); });
}

}  // namespace

bool hasCells(std::string_view line) {
    const auto* first = std::ranges::find_if(
        line, [](char c) { return !isPadding(c) && c != ',' && c != ';' && c != '|'; });
    return first != line.end() && !startsComment({first, line.end()});
}

void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    cells.clear();
    if (const std::size_t mark = line.find('#');
        mark != std::string_view::npos && startsComment(line.substr(mark))) {
        line = line.substr(0, mark);
    }
    const char* next = line.begin();
    while (true) {
        const char* begin = std::find_if_not(next, line.end(), isPadding);
        if (begin == line.end()) break;
        const char* end = separator == blanks ? std::find_if(begin, line.end(), isPadding)
                                              : std::find(begin, line.end(), separator);
        next = end == line.end() ? end : end + 1;
        while (end != begin && isPadding(end[-1])) --end;
        cells.emplace_back(begin, end);
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

}  // namespace pmsim::text
