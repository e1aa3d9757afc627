// Cutting a table's text into lines and cells.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace pmsim::text {

inline constexpr std::size_t maxLineBytes = 1 << 16;

/// Stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// LF, which also ends CRLF, unless the text has only CR.
inline char lineEndOf(std::string_view text) {
    return text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos
               ? '\r'
               : '\n';
}

/// Takes the first line off `text`, without its end.
inline std::string_view takeLine(std::string_view& text, char lineEnd) {
    const std::size_t end = text.find(lineEnd);
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
    return line;
}

/// Whether a line is more than a comment, blanks or a spreadsheet's empty row.
bool hasCells(std::string_view line);

/// Replaces `cells` by the line's cells, without quotes, trailing empty cells or a comment.
void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells);

}  // namespace pmsim::text
