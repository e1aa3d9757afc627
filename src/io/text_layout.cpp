#include "io/text_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/text.hpp"
#include "io/text_cells.hpp"
#include "io/text_columns.hpp"
#include "io/text_table.hpp"

namespace pmsim::text {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::string_view separators = ";,| ";
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t sampleRows = 1000;

/// A line with this many numbers is a row, even if a broken one; a title or `N time` has fewer.
constexpr std::ptrdiff_t fewestNumbersInARow = 4;

Cells cellsOf(std::string_view line, char separator) {
    Cells cells;
    splitCells(line, separator, cells);
    return cells;
}

/// Counts a number with a decimal comma too, so that the row's error can name that cause.
bool looksNumeric(std::string_view cell) {
    std::string dotted(cell);
    std::ranges::replace(dotted, ',', '.');
    return parseNumber(dotted).has_value();
}

/// The separator that makes this line mostly numbers, if there is one.
std::optional<char> separatorOfRow(std::string_view line) {
    if (!hasCells(line)) return std::nullopt;
    for (const char separator : separators) {
        const Cells cells = cellsOf(line, separator);
        const auto numbers = std::ranges::count_if(cells, looksNumeric);
        if (numbers >= fewestNumbersInARow && 2 * numbers > std::ssize(cells)) return separator;
    }
    return std::nullopt;
}

/// The numbers that make up all of `text`; none if anything else is there.
std::vector<double> numbersIn(std::string_view text) {
    std::vector<double> numbers;
    for (const std::string_view word : splitAtAny(text, " \t\r,;|\"")) {
        const std::optional<double> number = parseNumber(word);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::string_view withoutCommentMark(std::string_view line) {
    return line.substr(std::min(line.find_first_not_of("#%!/ \t"), line.size()));
}

/// Drops units, as in "x [kpc]" or "vx (km/s)".
std::string withoutBrackets(std::string_view line) {
    std::string plain;
    bool inside = false;
    for (const char c : line) {
        inside = inside || c == '[' || c == '(';
        if (!inside) plain += c;
        inside = inside && c != ']' && c != ')';
    }
    return plain;
}

class LayoutFinder {
public:
    LayoutFinder(const InputFile& file, ParticleFile& result)
        : file_(file),
          result_(result),
          head_(std::min<std::uint64_t>(file.size(), maxPreambleBytes), '\0') {
        file.read(0, std::span(head_));
        if (head_.find('\n') == std::string::npos) layout_.lineEnd = '\r';
        if (file.size() > head_.size()) head_.resize(head_.rfind(layout_.lineEnd) + 1);
    }

    Layout find(const ReadOptions& options) {
        findFirstRow();
        for (const std::string_view line : preamble_) readCountAndTime(line);
        if (!options.columns.empty()) {
            useNames({options.columns.begin(), options.columns.end()}, "--columns");
        } else if (!readHeader()) {
            useCustomaryColumns();
        }
        if (!preamble_.empty() && preamble_.front().starts_with(ownTableHeading)) {
            for (const std::string_view line : preamble_) readOwnComment(line);
        }
        return layout_;
    }

private:
    void findFirstRow() {
        rows_ = head_;
        if (rows_.starts_with(byteOrderMark)) rows_.remove_prefix(byteOrderMark.size());
        for (std::string_view rest = rows_; !rest.empty(); rows_ = rest) {
            const std::string_view line = takeLine(rest, layout_.lineEnd);
            if (const std::optional<char> separator = separatorOfRow(line)) {
                layout_.separator = *separator;
                layout_.firstRowOffset = head_.size() - rows_.size();
                layout_.firstRowLine = preamble_.size() + 1;
                width_ = cellsOf(line, *separator).size();
                return;
            }
            preamble_.push_back(line);
        }
        file_.reject(
            fmt::format("is text, but its first {} hold no row of numbers such as \"m x y z vx vy "
                        "vz\". A config "
                        "goes after -c.",
                        formatBytes(maxPreambleBytes)));
    }

    /// N, then perhaps the time, on one line or two.
    void readCountAndTime(std::string_view line) {
        for (const double number : numbersIn(line)) {
            if (++numbersBeforeRows_ == 1) layout_.declaredCount = number;
            if (numbersBeforeRows_ == 2) result_.snapshot.time = number;
        }
        if (numbersBeforeRows_ <= 2) return;
        file_.reject(
            "more numbers than N and the time come before its rows. Start the others' lines with "
            "#.");
    }

    /// Whether a line has one word for each column, as a header or a row of units does.
    [[nodiscard]] bool hasAWordPerColumn(std::string_view line) const {
        const Cells cells = cellsOf(withoutCommentMark(line), layout_.separator);
        return cells.size() == width_ && std::ranges::none_of(cells, looksNumeric);
    }

    void readOwnComment(std::string_view line) {
        const std::string_view key = line.substr(0, line.find(':'));
        const std::vector<double> n = numbersIn(line.substr(std::min(key.size() + 1, line.size())));
        Snapshot& snapshot = result_.snapshot;
        if (key == "# time" && n.size() == 1) snapshot.time = n[0];
        if (key == "# box" && n.size() == 1) snapshot.box = n[0];
        if (key == "# softening" && n.size() == 1) snapshot.softening = n[0];
        if (key.starts_with("# cosmology") && n.size() == 3)
            snapshot.cosmology = {n[0], n[1], n[2]};
        if (key.starts_with("# units")) {
            snapshot.units =
                n.size() == 4 ? std::optional(Units{n[0], n[1], n[2], n[3]}) : std::nullopt;
            result_.unitsAssumed = false;
        }
    }

    /// The header is the last line, a comment or not, that names three columns or more.
    bool readHeader() {
        for (std::size_t index = preamble_.size(); index-- > 0;) {
            const std::string_view line = preamble_[index];
            const std::string plain = withoutBrackets(withoutCommentMark(line));
            for (const char separator : separators) {
                Cells names = cellsOf(plain, separator);
                const auto known = [](std::string_view name) {
                    return columnNamed(name) != Column::Unused;
                };
                if (std::ranges::count_if(names, known) < 3) continue;
                // Words may come first, as in "Columns: m x y z vx vy vz".
                while (names.size() > width_ && !known(names.front())) names.erase(names.begin());
                useNames(names, fmt::format("the header on line {}", index + 1));
                const bool unitsFollow =
                    index + 1 < preamble_.size() && hasAWordPerColumn(preamble_[index + 1]);
                if (unitsFollow || line.find_first_of("[(") != std::string_view::npos) {
                    result_.snapshot.units.reset();
                    result_.unitsAssumed = false;
                }
                return true;
            }
        }
        return false;
    }

    void useNames(const Cells& names, std::string_view source) {
        Cells unused;
        for (const std::string_view name : names) {
            layout_.columns.push_back(columnNamed(name));
            if (layout_.columns.back() == Column::Unused) unused.push_back(name);
        }
        std::optional<std::string> fault = faultIn(layout_.columns);
        if (names.size() != width_) {
            fault = fmt::format("{} columns, but line {} has {}", names.size(),
                                layout_.firstRowLine, width_);
        }
        if (fault) rejectColumns(fmt::format("{} has {}", source, *fault));
        if (unused.empty()) return;
        result_.notes.push_back(
            fmt::format("These columns are not used: {}.", fmt::join(unused, ", ")));
    }

    /// A cell that is no number is left for the reading of the rows to name.
    void useCustomaryColumns() {
        for (std::size_t index = 0; index < preamble_.size(); ++index) {
            if (!hasAWordPerColumn(preamble_[index])) continue;
            rejectColumns(fmt::format(
                "line {} may be a header, but its names are not ones that pmsim knows", index + 1));
        }
        std::vector<std::vector<double>> sample;
        for (std::string_view rest = rows_; !rest.empty() && sample.size() < sampleRows;) {
            const std::string_view line = takeLine(rest, layout_.lineEnd);
            const Cells cells = cellsOf(line, layout_.separator);
            if (!hasCells(line) || cells.size() != width_) continue;
            auto& row = sample.emplace_back();
            for (const std::string_view cell : cells) row.push_back(parseNumber(cell).value_or(0));
        }
        if (std::ranges::equal(sample.front(), std::views::iota(0, static_cast<int>(width_)))) {
            file_.reject(
                fmt::format("line {} seems to number the columns. Replace it by their names, such "
                            "as m,x,y,z,vx,vy,vz.",
                            layout_.firstRowLine));
        }
        auto columns = customaryColumns(sample);
        if (!columns) {
            rejectColumns(
                fmt::format("no header names its {} columns, and they are not clearly "
                            "\"m x y z vx vy vz\", with or without an ID before",
                            width_));
        }
        layout_.columns = std::move(columns).value_or(std::vector<Column>{});
    }

    [[noreturn]] void rejectColumns(std::string_view problem) const {
        file_.reject(
            fmt::format("{}. Name them all, as in --columns x,y,z,vx,vy,vz,m, with - for one "
                        "to skip.",
                        problem));
    }

    const InputFile& file_;
    ParticleFile& result_;
    std::string head_;
    std::string_view rows_;  ///< The part of the head from the first row on.
    Cells preamble_;
    std::size_t width_ = 0;
    int numbersBeforeRows_ = 0;
    Layout layout_;
};

}  // namespace

Layout findLayout(const InputFile& file, const ReadOptions& options, ParticleFile& result) {
    return LayoutFinder(file, result).find(options);
}

}  // namespace pmsim::text
