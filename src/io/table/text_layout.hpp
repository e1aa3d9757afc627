// Works out from the start of a table how to read its rows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/table/columns.hpp"

namespace pmsim::text {

/// The first row must lie within this many bytes.
inline constexpr std::size_t maxPreambleBytes = 1 << 20;

struct Layout {
    char lineEnd = '\n';
    char separator = ' ';
    std::vector<table::Column> columns;
    std::uint64_t firstRowOffset = 0;
    std::uint64_t firstRowLine = 1;
    std::string firstRow;
    std::optional<double> declaredCount;  ///< From an `N time` line, or our own heading.
};

/// Also gives `result` the time, units and whatever else comes before the rows.
Layout findLayout(const InputFile& file, const ReadOptions& options, ParticleInput& result);

}  // namespace pmsim::text
