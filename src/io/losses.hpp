#pragma once

#include <string_view>

#include "io/particle_file.hpp"

namespace pmsim {

/// What a format can hold.
struct Capacity {
    bool doublePrecision = false;
    bool types = false;
    bool ids = false;
    bool time = false;
    bool box = false;
    bool units = false;
    bool cosmology = false;
    bool darkEnergy = false;
    bool softening = false;
};

inline constexpr std::string_view unknownUnitsNote =
    "The units are unknown, but this format is read as G = 1 unless --units is given.";

/// A note on what `snapshot` has that the format cannot hold; none if it holds everything. Throws
/// an InputError if a number is too large for the format.
Notes lossesIn(std::string_view format, const Capacity& capacity, const Snapshot& snapshot);

/// Throws an InputError that ends with `remedy` unless every number survives rounding to a float.
void checkFitsSinglePrecision(const Snapshot& snapshot, std::string_view remedy);

}  // namespace pmsim
