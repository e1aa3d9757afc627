#include "io/table/power_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file.hpp"
#include "io/table/text_cells.hpp"

namespace pmsim {
namespace {

constexpr std::size_t maxTableBytes = 64 << 20;

class PowerReader {
public:
    explicit PowerReader(const std::filesystem::path& path) : path_(path) {}

    void addLine(std::string_view line) {
        ++lineNumber_;
        if (table_.samples.empty()) readHeader(lowerCase(line.substr(0, 500)));
        if (!text::hasCells(line)) return;
        const std::size_t mark = line.substr(0, line.find('#')).find_first_of(";|");
        char separator = line.find(',') < line.find('#') ? ',' : text::blanks;
        if (mark != std::string_view::npos) separator = line[mark];
        text::splitCells(line, separator, cells_);
        // A title or the columns' names may come first.
        const bool isWords = cells_.empty() ||
                             cells_.front().find_first_of("0123456789") == std::string_view::npos ||
                             std::isalpha(static_cast<unsigned char>(cells_.front().front())) != 0;
        if (table_.samples.empty() && isWords) return;
        addRow();
    }

    PowerTable finish() {
        auto& samples = table_.samples;
        if (samples.size() < 2) {
            throw InputError(
                "{}: has no rows of k and P(k). Save it as text in UTF-8, with a row for each k.",
                path_.string());
        }
        if (samples[0].k > samples[1].k) std::ranges::reverse(samples);
        return std::move(table_);
    }

private:
    [[noreturn]] void reject(std::string_view problem) const {
        throw InputError("{}, line {}: {}", path_.string(), lineNumber_, problem);
    }

    void readHeader(const std::string& line) {
        static const std::regex redshift(
            R"(\b(z|redshift) ?[=:] ?([0-9]+\.?[0-9]*(e[-+]?[0-9]+)?))");
        static const std::regex withoutH(R"(\b1/mpc|[\[(]mpc\^\{?-1)");
        if (std::smatch match; std::regex_search(line, match, redshift))
            table_.redshift = parseNumber(match.str(2));
        if (std::regex_search(line, withoutH) && line.find("h/mpc") == std::string::npos)
            reject("k is in 1/Mpc. Give k in h/Mpc and P in (Mpc/h)^3.");
    }

    void addRow() {
        if (cells_.size() != 2) {
            reject(
                fmt::format("has {} columns. Give the matter power spectrum, not the transfer "
                            "functions: k in h/Mpc and P in (Mpc/h)^3, with decimal points.",
                            cells_.size()));
        }
        const auto positive = [&](std::string_view cell) {
            const double value = parseNumber(cell).value_or(0);
            if (std::isfinite(value) && value > 0) return value;
            reject(fmt::format(
                "\"{}\" is not a positive number. Give k and P themselves, with decimal points.",
                cell.substr(0, 40)));
        };
        const PowerSample sample{positive(cells_[0]), positive(cells_[1])};
        auto& samples = table_.samples;
        if (!samples.empty()) {
            const double step = sample.k - samples.back().k;
            if (step == 0 || (samples.size() > 1 && (step > 0) != (samples[1].k > samples[0].k)))
                reject("k repeats or turns back. Give one spectrum, in order of k.");
        }
        samples.push_back(sample);
    }

    const std::filesystem::path& path_;
    std::size_t lineNumber_ = 0;
    std::vector<std::string_view> cells_;
    PowerTable table_;
};

}  // namespace

PowerTable readPowerTable(const std::filesystem::path& path) {
    const InputFile file(path);
    if (file.size() > maxTableBytes) {
        file.reject("is larger than {}, the limit for a power spectrum.",
                    formatBytes(maxTableBytes));
    }
    const std::string contents = file.head(maxTableBytes);
    std::string_view rest = contents;
    if (rest.starts_with(text::byteOrderMark)) rest.remove_prefix(text::byteOrderMark.size());

    const char lineEnd = text::lineEndOf(rest);
    PowerReader reader(path);
    while (!rest.empty()) reader.addLine(text::takeLine(rest, lineEnd));
    return reader.finish();
}

}  // namespace pmsim
