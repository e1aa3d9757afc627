// What a table's columns mean.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_layout.hpp"

namespace pmsim::text {

/// In any letter case, and with or without underscores. Any other name is an unused column.
Column columnNamed(std::string_view name);

/// What keeps `columns` from describing particles, such as "no column for vz"; else nothing.
std::optional<std::string> faultIn(std::span<const Column> columns);

/// The columns of a table with no header, from its first rows: `m x y z vx vy vz`, perhaps after
/// an ID. Nothing if the numbers fit another order as well or better.
std::optional<std::vector<Column>> customaryColumns(const std::vector<std::vector<double>>& rows);

}  // namespace pmsim::text
