#include "io/step_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "core/text.hpp"
#include "io/table/text_cells.hpp"

namespace pmsim {
namespace {

/// The separator with which `line` is that heading.
std::optional<char> separatorOf(std::string_view line, const std::string& heading) {
    if (line.starts_with(text::byteOrderMark)) line.remove_prefix(text::byteOrderMark.size());
    std::vector<std::string_view> cells;
    for (const char separator : {',', ';', '|', text::blanks}) {
        text::splitCells(line, separator, cells);
        if (lowerCase(fmt::format("{}", fmt::join(cells, ","))) == lowerCase(heading))
            return separator;
    }
    return std::nullopt;
}

}  // namespace

StepLog::StepLog(const std::filesystem::path& path, const std::string& heading,
                 std::optional<std::int64_t> lastStepKept) {
    const bool goesOn = lastStepKept && std::filesystem::exists(path);
    const bool hasHeading = goesOn && keepUpTo(*lastStepKept, path, heading);
    file_.emplace(path, goesOn ? OutputFile::Mode::Append : OutputFile::Mode::Replace);
    if (!hasHeading) add(heading);
}

void StepLog::add(std::string row) {
    for (char& c : row) {
        if (c == ',') {
            c = separator_;
        } else if (c == '.') {
            c = decimalMark_;
        }
    }
    file_.value().write(row + lineEnd_);
    file_.value().flush();
}

bool StepLog::keepUpTo(std::int64_t lastStep, const std::filesystem::path& path,
                       const std::string& heading) {
    const InputFile file(path);
    const std::string contents = file.head(file.size());
    const char lineEnd = text::lineEndOf(contents);
    lineEnd_ = contents.find("\r\n") != std::string::npos ? "\r\n" : std::string(1, lineEnd);

    std::string kept;
    std::optional<char> separator;
    std::vector<std::string_view> cells;
    for (std::string_view rest = contents; !rest.empty();) {
        const std::string_view line = text::takeLine(rest, lineEnd);
        if (!separator) {
            separator = separatorOf(line, heading);
            if (separator)
                separator_ = line.find('\t') != std::string_view::npos ? '\t' : *separator;
        } else {
            text::splitCells(line, *separator, cells);
            const auto step = cells.empty() ? std::nullopt : parseNumber(cells.front());
            // A lone number is what a killed run wrote of a row.
            if (step && (*step > static_cast<double>(lastStep) || cells.size() == 1)) continue;
            if (step && *separator != ',' && line.find(',') != std::string_view::npos)
                decimalMark_ = ',';
        }
        (kept += line) += lineEnd;
    }
    if (kept != contents) writeFile(path, kept);
    return separator.has_value();
}

}  // namespace pmsim
