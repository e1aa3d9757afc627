#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cosmology/linear_power.hpp"

namespace pmsim {

struct PowerTable {
    std::vector<PowerSample> samples;  ///< In ascending order of k.
    std::optional<double> redshift;    ///< If its header gives one, as CLASS's does.
};

/// Reads two columns, k and P, as CAMB and CLASS write them. Throws InputError.
PowerTable readPowerTable(const std::filesystem::path& path);

}  // namespace pmsim
