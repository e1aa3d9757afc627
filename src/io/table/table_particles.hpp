#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "io/table/columns.hpp"

namespace pmsim::table {

/// The numbers of one row, by what their columns mean.
struct Row {
    std::array<double, static_cast<std::size_t>(Column::Unused)> values{};
    std::optional<std::uint64_t> exactId;  ///< Which a double may not hold.

    double& operator[](Column column) { return values[static_cast<std::size_t>(column)]; }
    double operator[](Column column) const { return values[static_cast<std::size_t>(column)]; }
};

/// Makes a snapshot from a table's rows, which threads may store in any order.
class TableParticles {
public:
    /// Makes room for this rank's share of `count` rows. `first` is the table's first row.
    TableParticles(const InputFile& file, std::span<const Column> columns, std::uint64_t count,
                   const Row& first, Snapshot& snapshot);

    /// Why a finite `value` cannot stand in that column, and the remedy; null if it can.
    [[nodiscard]] const char* faultIn(Column column, double value) const;

    /// `place` counts from the first row that this rank holds.
    void store(std::size_t place, const Row& row);

    /// Groups the particles by type.
    void finish();

private:
    void groupByType();

    Snapshot& snapshot_;
    Row first_;
    std::uint64_t count_;
    bool hasTypes_;
    Particles<double>* particles_ = nullptr;
    HostArray<std::uint8_t> types_;
};

}  // namespace pmsim::table
