#include "io/table/text_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <regex>

#include "core/text.hpp"
#include "io/table/text_cells.hpp"
#include "io/table/text_table.hpp"

namespace pmsim::text {
namespace {

using table::Column;
using Cells = std::vector<std::string_view>;

constexpr std::string_view separators = ";,| ";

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
    LayoutFinder(const InputFile& file, ParticleInput& result)
        : file_(file), result_(result), head_(file.head(maxPreambleBytes)) {
        layout_.lineEnd = lineEndOf(head_);
        if (file.size() > head_.size()) head_.resize(head_.rfind(layout_.lineEnd) + 1);
    }

    Layout find(const ReadOptions& options) {
        findFirstRow();
        readCountAndTime();
        if (!options.columns.empty()) {
            useNames({options.columns.begin(), options.columns.end()}, "--columns");
        } else if (!readHeader()) {
            useCustomaryColumns();
        }
        const bool isOurs = std::ranges::any_of(preamble_, [](std::string_view line) {
            return line.find(ownTableHeading) != std::string_view::npos;
        });
        result_.mayHideBox = !isOurs;
        if (isOurs) forgetUnits();  // Until their line is read.
        for (const std::string_view line : preamble_) {
            if (isOurs) {
                readOwnComment(line);
            } else {
                readHints(line);
            }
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
                layout_.firstRow = line;
                width_ = cellsOf(line, *separator).size();
                return;
            }
            preamble_.push_back(line);
        }
        file_.reject(
            "is text, but its first {} hold no row of numbers such as \"m x y z vx vy "
            "vz\". A config "
            "goes after -c.",
            formatBytes(maxPreambleBytes));
    }

    /// N, then perhaps the time, on one line or two. On three lines, the snapshot's number comes
    /// before N, as in phi-GRAPE's files, or else three dimensions after it, as in NEMO's.
    void readCountAndTime() {
        std::vector<double> numbers;
        std::size_t lines = 0;
        for (const std::string_view line : preamble_) {
            const std::vector<double> some = numbersIn(line);
            numbers.insert(numbers.end(), some.begin(), some.end());
            lines += some.empty() ? 0 : 1;
        }
        if (numbers.size() == 3 && lines == 3)
            numbers.erase(numbers.begin() + (numbers[1] == 3 && numbers[0] > 0 ? 1 : 0));
        if (numbers.size() > 2) {
            file_.reject(
                "more numbers than N and the time come before its rows. Start the others' lines "
                "with #.");
        }
        if (!numbers.empty()) layout_.declaredCount = numbers[0];
        if (numbers.size() == 2) result_.snapshot.time = numbers[1];
    }

    void readHints(std::string_view line) {
        static const std::regex pattern(
            R"(\bredshift\s{0,9}(z\s{0,9})?[=:]?\s{0,9}([0-9][0-9.]{0,30}))");
        const std::string lower = lowerCase(line.substr(0, 500));
        if (std::smatch match; std::regex_search(lower, match, pattern))
            result_.stated.redshift = parseNumber(match.str(2));
        static const std::regex physical(R"(\bunits?\b.{0,200}\b(m_?sun|msol|[km]?pc|au|km/s)\b)");
        if (std::regex_search(lower, physical)) forgetUnits();
    }

    void forgetUnits() {
        result_.snapshot.units.reset();
        result_.unitsAssumed = false;
    }

    /// Whether a line has one word for each column, as a header or a row of units does.
    [[nodiscard]] bool hasAWordPerColumn(std::string_view line) const {
        const Cells cells = cellsOf(withoutCommentMark(line), layout_.separator);
        return cells.size() == width_ && std::ranges::none_of(cells, looksNumeric);
    }

    void readOwnComment(std::string_view line) {
        if (line.starts_with('"')) line.remove_prefix(1);  // A spreadsheet quotes what has a comma.
        const std::string_view key = line.substr(0, line.find(':'));
        const std::vector<double> n = numbersIn(line.substr(std::min(key.size() + 1, line.size())));
        Snapshot& snapshot = result_.snapshot;
        if (key == "# time" && n.size() == 1) snapshot.time = n[0];
        if (key == "# box" && n.size() == 1) snapshot.box = n[0];
        if (key == "# softening" && n.size() == 1) snapshot.softening = Softening::of(n[0]);
        if (key == "# softening" && n.size() == particleTypeCount)
            std::ranges::copy(n, snapshot.softening.emplace().length.begin());
        if (key == "# softening kernel" && snapshot.softening &&
            line.find("spline") != std::string_view::npos)
            snapshot.softening->kernel = SofteningKernel::Spline;
        if (key == "# particles" && n.size() == 1) {
            layout_.declaredCount = n[0];
            if (file_.read<char>(file_.size() - 1) > ' ' &&
                file_.read<char>(file_.size() - 1) != '"') {
                file_.reject(
                    "its last line has no end, so it may be cut short. Copy it again, or end that "
                    "line.");
            }
        }
        if (key.starts_with("# cosmology") && n.size() == 3) {
            result_.stated = {
                .comoving = true, .omegaMatter = n[0], .omegaLambda = n[1], .hubble = n[2]};
        }
        if (key.starts_with("# dark energy") && n.size() == 2) {
            result_.stated.w0 = n[0];
            result_.stated.wa = n[1];
        }
        if (key.starts_with("# units") && n.size() == 4) snapshot.units = {n[0], n[1], n[2], n[3]};
    }

    /// The header is the last line, a comment or not, that names three columns or more.
    bool readHeader() {
        for (std::size_t index = preamble_.size(); index-- > 0;) {
            const std::string_view line = preamble_[index];
            const std::string plain = withoutBrackets(withoutCommentMark(line));
            for (const char separator : separators) {
                Cells names = cellsOf(plain, separator);
                const auto known = [](std::string_view name) {
                    return table::columnNamed(name) < Column::Time;
                };
                if (std::ranges::count_if(names, known) < 3) continue;
                // Words may come first, as in "Columns: m x y z vx vy vz".
                while (names.size() > width_ && table::columnNamed(names.front()) == Column::Unused)
                    names.erase(names.begin());
                useNames(names, fmt::format("the header on line {}", index + 1));
                const bool unitsFollow =
                    index + 1 < preamble_.size() && hasAWordPerColumn(preamble_[index + 1]);
                if (unitsFollow || line.find_first_of("[(") != std::string_view::npos)
                    forgetUnits();
                return true;
            }
        }
        return false;
    }

    void useNames(const Cells& names, std::string_view source) {
        if (names.size() != width_) {
            table::rejectColumns(file_, fmt::format("{} has {} columns, but line {} has {}", source,
                                                    names.size(), layout_.firstRowLine, width_));
        }
        layout_.columns = table::namedColumns(names, source, file_, result_.notes);
    }

    /// A cell that is no number is left for the reading of the rows to name.
    void useCustomaryColumns() {
        for (std::size_t index = 0; index < preamble_.size(); ++index) {
            if (!hasAWordPerColumn(preamble_[index])) continue;
            table::rejectColumns(
                file_,
                fmt::format("line {} may be a header, but its names are not ones that pmsim knows",
                            index + 1));
        }
        std::vector<std::vector<double>> sample;
        for (std::string_view rest = rows_; !rest.empty() && sample.size() < table::sampleRows;) {
            const std::string_view line = takeLine(rest, layout_.lineEnd);
            const Cells cells = cellsOf(line, layout_.separator);
            if (!hasCells(line) || cells.size() != width_) continue;
            auto& row = sample.emplace_back();
            for (const std::string_view cell : cells) row.push_back(parseNumber(cell).value_or(0));
        }
        if (std::ranges::equal(sample.front(), std::views::iota(0, static_cast<int>(width_)))) {
            file_.reject(
                "line {} seems to number the columns. Replace it by their names, such "
                "as m,x,y,z,vx,vy,vz.",
                layout_.firstRowLine);
        }
        layout_.columns = table::customaryColumns(sample, file_);
    }

    const InputFile& file_;
    ParticleInput& result_;
    std::string head_;
    std::string_view rows_;  ///< The part of the head from the first row on.
    Cells preamble_;
    std::size_t width_ = 0;
    Layout layout_;
};

}  // namespace

Layout findLayout(const InputFile& file, const ReadOptions& options, ParticleInput& result) {
    return LayoutFinder(file, result).find(options);
}

}  // namespace pmsim::text
