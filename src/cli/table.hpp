#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <string>
#include <vector>

namespace pmsim {

/// Rows of cells that pmsim itself wrote, none with a comma or a quote. The first is the heading.
struct Table {
    std::vector<std::vector<std::string>> rows;

    /// In columns, the first flush left and the rest flush right, with a dash for an empty cell.
    [[nodiscard]] std::string aligned() const {
        std::vector<std::size_t> widths(rows.front().size());
        for (const auto& row : rows) {
            for (std::size_t c = 0; c < row.size(); ++c)
                widths[c] = std::max(widths[c], row[c].size());
        }
        std::vector<std::string> lines;
        for (const auto& row : rows) {
            std::string& line =
                lines.emplace_back(fmt::format("{:<{}}", row.front(), widths.front()));
            for (std::size_t c = 1; c < row.size(); ++c)
                line += fmt::format("  {:>{}}", row[c].empty() ? "-" : row[c], widths[c]);
        }
        return fmt::format("{}", fmt::join(lines, "\n"));
    }

    [[nodiscard]] std::string csv() const {
        std::string text;
        for (const auto& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
        return text;
    }
};

}  // namespace pmsim
