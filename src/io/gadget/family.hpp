// What GADGET's binary and HDF5 formats have in common.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "io/particle_file.hpp"

namespace pmsim::gadget {

using TypeCounts = std::array<std::uint64_t, particleTypeCount>;
using TypePlaces = std::array<IndexRange, particleTypeCount>;

inline constexpr std::int64_t maxPieces = 100'000;

/// The files of a snapshot written in `count` pieces, NAME.0, NAME.1, ..., each perhaps with an
/// ending after the number. `path` is any one of them. They are added to `sources`.
std::vector<std::filesystem::path> piecesOf(const std::filesystem::path& path, std::int64_t count,
                                            FilesRead& sources);

/// Throws an InputError if a piece is left over from another snapshot.
void checkSameTime(const std::filesystem::path& piece, double time, double expected);

/// Throws an InputError if the header's total for a type is given, and is not what was found.
void checkTotal(const std::filesystem::path& path, int type, double total, std::uint64_t found);

/// Makes room for the particles of all pieces, once they are known to fit in memory. Returns, for
/// each piece, where its particles of each type go.
std::vector<TypePlaces> allocate(const std::filesystem::path& path,
                                 std::span<const TypeCounts> countsByPiece, Precision precision,
                                 bool withIds, Snapshot& snapshot);

/// Headers have 0 for what they do not know.
inline std::optional<double> ifPositive(std::optional<double> value) {
    return value > 0 ? value : std::nullopt;
}

/// For each type, the mass of its particles if they are all equal, and else 0.
std::array<double, particleTypeCount> massTableOf(const Snapshot& snapshot);

}  // namespace pmsim::gadget
