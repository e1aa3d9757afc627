// What the columns of a table mean, in text or in a NumPy array.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/particle_file.hpp"

namespace pmsim::table {

/// `Time` and `Step` must be the same in all rows.
enum class Column : std::uint8_t { Mass, X, Y, Z, Vx, Vy, Vz, Id, Type, Time, Step, Unused };

/// This many of the first rows are enough to tell what unnamed columns are.
inline constexpr std::size_t sampleRows = 1000;

/// In any letter case, and with or without underscores. Any other name is an unused column.
Column columnNamed(std::string_view name);

/// Refuses names that do not describe particles, saying that they are from `source`, and adds a
/// note on those that are not used.
std::vector<Column> namedColumns(std::span<const std::string_view> names, std::string_view source,
                                 const InputFile& file, Notes& notes);

/// The columns of a table with no header, from its first rows: `m x y z vx vy vz`, perhaps after
/// an ID. Refuses numbers that fit another order as well or better.
std::vector<Column> customaryColumns(const std::vector<std::vector<double>>& rows,
                                     const InputFile& file);

/// Throws an InputError that ends by asking for --columns.
[[noreturn]] void rejectColumns(const InputFile& file, std::string_view problem);

}  // namespace pmsim::table
