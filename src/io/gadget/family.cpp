#include "io/gadget/family.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <regex>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "particles/mass_range.hpp"

namespace pmsim::gadget {

std::vector<std::filesystem::path> piecesOf(const std::filesystem::path& path, std::int64_t count,
                                            FilesRead& sources) {
    if (count <= 1) return {path};
    const auto reject = [&](std::string_view problem) {
        throw InputError("{}: its header says that the snapshot has {} files, but {}",
                         path.string(), count, problem);
    };
    if (count > maxPieces) reject(fmt::format("the limit is {}.", maxPieces));

    const std::string name = path.filename();
    std::smatch parts;
    if (!std::regex_match(name, parts, std::regex(R"((.*\.)\d+(\.hdf5|\.h5)?)")))
        reject("its name has no file number. Name them NAME.0, NAME.1 and so on.");
    std::vector<std::filesystem::path> pieces;
    for (std::int64_t index = 0; index < count; ++index) {
        pieces.push_back(path.parent_path() /
                         fmt::format("{}{}{}", parts.str(1), index, parts.str(2)));
        sources.add(pieces.back());
        if (std::filesystem::exists(pieces.back())) continue;
        reject(fmt::format("{} is missing. Copy all of them.", pieces.back().string()));
    }
    return pieces;
}

void checkSameTime(const std::filesystem::path& piece, double time, double expected) {
    if (time == expected || std::isnan(expected)) return;
    throw InputError("{}: has the time {}, but the snapshot's other files have {}. Copy it again.",
                     piece.string(), time, expected);
}

void checkTotal(const std::filesystem::path& path, int type, double total, std::uint64_t found) {
    // GADGET-2 and AREPO keep the bits above 32 elsewhere. N-GenIC keeps type 1's as type 2's
    // total.
    if (type == discType && found == 0 && total <= maxParticles >> 32) return;
    if (total == 0 || total == static_cast<double>(found) ||
        total == static_cast<std::uint32_t>(found))
        return;
    throw InputError(
        "{}: its header gives a total of {} particles of type {}, but there are {}. "
        "Correct that total, or the number of files.",
        path.string(), total, type, found);
}

std::vector<TypePlaces> allocate(const std::filesystem::path& path,
                                 std::span<const TypeCounts> countsByPiece, Precision precision,
                                 bool withIds, Snapshot& snapshot) {
    std::vector<TypePlaces> places(countsByPiece.size());
    std::int64_t total = 0;
    for (int type = 0; type < particleTypeCount; ++type) {
        for (std::size_t piece = 0; piece < places.size(); ++piece) {
            places[piece][type] = {total, static_cast<std::int64_t>(countsByPiece[piece][type])};
            total = places[piece][type].end();
            snapshot.countByType[type] += countsByPiece[piece][type];
        }
    }
    const bool single = precision == Precision::Single;
    checkRoomForParticles(path.string(), total,
                          7 * (single ? sizeof(float) : sizeof(double)) + sizeof(std::uint64_t),
                          snapshot.ranks);
    if (single) {
        snapshot.allocate<float>(total);
    } else {
        snapshot.allocate<double>(total);
    }
    snapshot.ids.resize(withIds ? snapshot.held().count : 0);
    return places;
}

std::array<double, particleTypeCount> massTableOf(const Snapshot& snapshot) {
    std::array<double, particleTypeCount> table{};
    for (int type = 0; type < particleTypeCount; ++type) {
        const auto [skipped, first, count] = snapshot.heldOf(snapshot.ofType(type));
        const auto ofHeld = [&, first = first, count = count](const auto& particles) {
            if (count == 0) return MassRange{};
            const auto* mass = &particles.mass[first];
            return MassRange{
                .heaviest = *mass,
                .allEqual = std::memcmp(mass, mass + 1, (count - 1) * sizeof(*mass)) == 0,
                .count = 1};
        };
        const MassRange masses = snapshot.ranks.sum(std::visit(ofHeld, snapshot.particles));
        if (masses.allEqual) table[type] = masses.heaviest;
    }
    return table;
}

}  // namespace pmsim::gadget
