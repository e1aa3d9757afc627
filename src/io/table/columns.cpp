#include "io/table/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "core/text.hpp"

namespace pmsim::table {
namespace {

/// In the order of Column. The first name of each is the one that messages use.
constexpr std::array<std::string_view, 11> synonyms{"m mass masses",
                                                    "x posx rx xpos positionx coordinatesx",
                                                    "y posy ry ypos positiony coordinatesy",
                                                    "z posz rz zpos positionz coordinatesz",
                                                    "vx velx xvel velocityx velocitiesx",
                                                    "vy vely yvel velocityy velocitiesy",
                                                    "vz velz zvel velocityz velocitiesz",
                                                    "id ids pid particleid particleids",
                                                    "type ptype parttype",
                                                    "t time",
                                                    "step snap snapshot frame"};

/// Properties of one column of the first rows.
struct Sample {
    const std::vector<std::vector<double>>& rows;
    std::size_t column;

    template <class Test>
    [[nodiscard]] bool all(const Test& test) const {
        return std::ranges::all_of(rows, [&](const auto& row) { return test(row[column]); });
    }
    [[nodiscard]] bool whole() const {
        return all([](double x) { return std::floor(x) == x; });
    }
    [[nodiscard]] bool mayBeMasses() const {
        return all([](double x) { return !(x < 0); });
    }
    [[nodiscard]] std::size_t distinctValues() const {
        std::set<double> values;
        for (const auto& row : rows) values.insert(std::isnan(row[column]) ? 0 : row[column]);
        return values.size();
    }
};

/// Up to this many rows, masses such as 1, 2, 3 look like IDs by chance.
constexpr std::size_t fewRows = 10;

/// Is `x y z vx vy vz m`, or `id x y z vx vy vz`, at least as likely as `m x y z vx vy vz`?
bool firstMayNotBeMass(const Sample& first, const Sample& last) {
    const std::size_t rows = first.rows.size();
    if (rows > fewRows && first.whole() && first.distinctValues() == rows) return true;
    const bool lastLikeMasses = last.all([](double x) { return x > 0; });
    if (!lastLikeMasses) return !first.mayBeMasses() && first.all([](double x) { return x < 0; });
    if (!first.all([](double x) { return x > 0; })) return true;
    return rows > fewRows ? first.distinctValues() > 1
                          : last.distinctValues() < first.distinctValues();
}

/// What keeps `columns` from describing particles, such as "no column for vz"; else nothing.
std::optional<std::string> faultIn(std::span<const Column> columns) {
    for (std::size_t index = 0; index < synonyms.size(); ++index) {
        const auto column = static_cast<Column>(index);
        const std::string_view name = synonyms[index].substr(0, synonyms[index].find(' '));
        const auto count = std::ranges::count(columns, column);
        if (count > 1) return fmt::format("two columns for {}", name);
        if (count == 0 && column < Column::Id) return fmt::format("no column for {}", name);
    }
    return std::nullopt;
}

std::optional<std::vector<Column>> clearCustomOf(const std::vector<std::vector<double>>& rows) {
    using enum Column;
    std::vector columns{Mass, X, Y, Z, Vx, Vy, Vz};
    const std::size_t count = rows.front().size();
    const Sample first{rows, 0};
    const Sample last{rows, count - 1};
    if (count == columns.size())
        return firstMayNotBeMass(first, last) ? std::nullopt : std::optional(columns);

    // Some codes write the same placeholder, which no mass could be, for every ID.
    const bool isPlaceholder = first.all([](double x) { return x <= 0; });
    const bool hasIds = first.whole() && (first.distinctValues() == rows.size() || isPlaceholder);
    if (count != columns.size() + 1 || !hasIds || firstMayNotBeMass({rows, 1}, last))
        return std::nullopt;
    // Zeros may also be the time of the first of several snapshots.
    const bool mayBeTime = rows.size() > 1 && first.all([](double x) { return x == 0; });
    columns.insert(columns.begin(), mayBeTime ? Step : Id);
    return columns;
}

}  // namespace

Column columnNamed(std::string_view name) {
    std::string plain = lowerCase(name);
    std::erase_if(plain, [](char c) { return c == '_' || c == ' '; });
    const auto* found = std::ranges::find_if(synonyms, [&](std::string_view names) {
        return std::ranges::count(splitAtAny(names, " "), plain) > 0;
    });
    return static_cast<Column>(found - synonyms.begin());
}

std::vector<Column> namedColumns(std::span<const std::string_view> names, std::string_view source,
                                 const InputFile& file, Notes& notes) {
    std::vector<Column> columns;
    std::vector<std::string_view> unused;
    for (const std::string_view name : names)
        if (columns.emplace_back(columnNamed(name)) == Column::Unused) unused.push_back(name);
    if (const auto fault = faultIn(columns))
        rejectColumns(file, fmt::format("{} has {}", source, *fault));
    if (!unused.empty())
        notes.push_back(fmt::format("These columns are not used: {}.", fmt::join(unused, ", ")));
    return columns;
}

std::vector<Column> customaryColumns(const std::vector<std::vector<double>>& rows,
                                     const InputFile& file) {
    if (auto columns = clearCustomOf(rows)) return *std::move(columns);
    rejectColumns(file, fmt::format("no header names its {} columns, and they are not clearly "
                                    "\"m x y z vx vy vz\", with or without an ID before",
                                    rows.front().size()));
}

void rejectColumns(const InputFile& file, std::string_view problem) {
    file.reject("{}. Name them all, as in --columns x,y,z,vx,vy,vz,m, with - for one to skip.",
                problem);
}

}  // namespace pmsim::table
