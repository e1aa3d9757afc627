#include <fmt/format.h>

#include <numeric>
#include <optional>
#include <utility>

#include "io/binary.hpp"
#include "io/gadget_binary.hpp"
#include "io/gadget_family.hpp"
#include "io/gadget_header.hpp"

namespace pmsim {
namespace {

using gadget::BinaryHeader;

constexpr std::uint64_t markerBytes = 4;
constexpr std::uint64_t labelRecordBytes = 16;
using Label = std::array<char, 4>;

struct Dialect {
    bool swap;
    bool labelled;
};

std::optional<Dialect> dialectOf(const InputFile& file) {
    for (const bool labelled : {false, true}) {
        const std::uint64_t start = labelled ? labelRecordBytes : 0;
        const std::uint64_t end = start + markerBytes + sizeof(BinaryHeader);
        if (file.size() < end + markerBytes) break;
        if (labelled && file.read<Label>(markerBytes) != Label{'H', 'E', 'A', 'D'}) break;
        for (const bool swap : {false, true}) {
            const auto marker = swappedIf<std::uint32_t>(swap, sizeof(BinaryHeader));
            if (file.read<std::uint32_t>(start) == marker &&
                file.read<std::uint32_t>(end) == marker) {
                return Dialect{swap, labelled};
            }
        }
    }
    return std::nullopt;
}

/// Where a record's numbers start, and how wide each is.
struct Record {
    std::uint64_t offset = 0;
    std::uint64_t width = 0;
};

/// One file of a snapshot, with its records found and their sizes checked.
class Piece {
public:
    explicit Piece(const InputFile& file) : path_(file.path()) {
        const std::optional<Dialect> dialect = dialectOf(file);
        if (!dialect) file.reject("is not a GADGET binary file like the others. Copy it again.");
        dialect_ = dialect.value_or(Dialect{});
        readHeader(file);
        const std::uint64_t count =
            std::accumulate(header_.count.begin(), header_.count.end(), 0ULL);
        if (count == 0) return;
        position_ = find(file, "POS ", "positions", 3 * count);
        velocity_ = find(file, "VEL ", "velocities", 3 * count);
        id_ = find(file, "ID  ", "IDs", count);
        if (header_.listedMasses() > 0)
            mass_ = find(file, "MASS", "masses", header_.listedMasses());
    }

    [[nodiscard]] const BinaryHeader& header() const { return header_; }
    [[nodiscard]] const Dialect& dialect() const { return dialect_; }
    [[nodiscard]] bool isDouble() const { return position_.width == sizeof(double); }

    template <class Real>
    void read(const gadget::TypePlaces& places, Particles<Real>& particles,
              Snapshot& snapshot) const {
        const InputFile file(path_);
        std::uint64_t done = 0;
        std::uint64_t massesDone = 0;
        for (int type = 0; type < particleTypeCount; ++type) {
            const auto [skipped, place, count] = snapshot.heldOf(places[type]);
            fill<float, double>(file, position_, 3 * (done + skipped),
                                componentsOf(particles.position, place, count));
            fill<float, double>(file, velocity_, 3 * (done + skipped),
                                componentsOf(particles.velocity, place, count));
            fill<std::uint32_t, std::uint64_t>(file, id_, done + skipped,
                                               std::span(snapshot.ids).subspan(place, count));
            const auto masses = std::span(particles.mass).subspan(place, count);
            if (header_.mass[type] == 0) {
                fill<float, double>(file, mass_, massesDone + skipped, masses);
                massesDone += header_.count[type];
            } else {
                std::ranges::fill(masses, static_cast<Real>(header_.mass[type]));
            }
            done += header_.count[type];
        }
    }

private:
    void readHeader(const InputFile& file) {
        const std::uint64_t start = (dialect_.labelled ? labelRecordBytes : 0) + markerBytes;
        header_ = file.read<BinaryHeader>(start);
        next_ = start + sizeof(BinaryHeader) + markerBytes;
        const auto correct = [&](auto&... numbers) {
            ((numbers = swappedIf(dialect_.swap, numbers)), ...);
        };
        BinaryHeader& h = header_;
        correct(h.time, h.redshift, h.fileCount, h.box, h.omegaMatter, h.omegaLambda, h.hubble);
        for (int t = 0; t < particleTypeCount; ++t) correct(h.count[t], h.mass[t], h.totalCount[t]);
    }

    [[nodiscard]] std::uint32_t markerAt(const InputFile& file, std::uint64_t offset) const {
        return swappedIf(dialect_.swap, file.read<std::uint32_t>(offset));
    }

    /// The next record, or the next one with this label.
    Record find(const InputFile& file, std::string_view label, std::string_view contents,
                std::uint64_t numbers) {
        while (dialect_.labelled) {
            if (next_ + labelRecordBytes > file.size()) {
                file.reject(
                    fmt::format("has no block of {} where one is due. It may be cut short; "
                                "copy it again.",
                                contents));
            }
            const auto found = file.read<Label>(next_ + markerBytes);
            next_ += labelRecordBytes;
            if (std::string_view(found.data(), found.size()) == label) break;
            next_ += markerAt(file, next_) + 2 * markerBytes;
        }
        const std::uint32_t marker = markerAt(file, next_);
        for (const std::uint64_t width : {4, 8}) {
            // A marker wraps round for a record of 4 GiB or more.
            const std::uint64_t end = next_ + markerBytes + numbers * width;
            if (marker != static_cast<std::uint32_t>(numbers * width) ||
                markerAt(file, end) != marker) {
                continue;
            }
            return {std::exchange(next_, end + markerBytes) + markerBytes, width};
        }
        file.reject(
            fmt::format("the record of {} at byte {} does not hold the {} numbers that the header "
                        "promises. The "
                        "file is damaged; copy or write it again.",
                        contents, next_, numbers));
    }

    template <class Narrow, class Wide, class T>
    void fill(const InputFile& file, const Record& record, std::uint64_t skip,
              std::span<T> values) const {
        const std::uint64_t offset = record.offset + skip * record.width;
        if (record.width == sizeof(Narrow)) {
            readNumbers<Narrow>(file, offset, dialect_.swap, values);
        } else {
            readNumbers<Wide>(file, offset, dialect_.swap, values);
        }
    }

    std::filesystem::path path_;
    Dialect dialect_{};
    BinaryHeader header_{};
    std::uint64_t next_ = 0;
    Record position_, velocity_, id_, mass_;
};

}  // namespace

bool isGadgetBinary(const InputFile& file) {
    return dialectOf(file).has_value();
}

ParticleFile readGadgetBinary(const InputFile& file, const ReadOptions& options) {
    const Piece named(file);
    const BinaryHeader& header = named.header();
    std::vector<Piece> pieces;
    std::vector<gadget::TypeCounts> counts;
    for (const auto& path : gadget::piecesOf(file.path(), header.fileCount)) {
        const Piece& piece = pieces.emplace_back(InputFile(path));
        gadget::checkSameTime(path, piece.header().time, header.time);
        std::ranges::copy(piece.header().count, counts.emplace_back().begin());
    }

    ParticleFile result;
    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = options.ranks;
    const bool isDouble = std::ranges::any_of(pieces, &Piece::isDouble);
    const auto places = gadget::allocate(
        file.path(), counts, isDouble ? Precision::Double : Precision::Single, true, snapshot);
    for (std::size_t p = 0; p < pieces.size(); ++p) {
        std::visit([&](auto& particles) { pieces[p].read(places[p], particles, snapshot); },
                   snapshot.particles);
    }

    for (int type = 0; type < particleTypeCount; ++type) {
        gadget::checkTotal(file.path(), type, header.totalCount[type], snapshot.countByType[type]);
    }
    snapshot.time = header.time;
    snapshot.units.reset();
    if (header.box > 0) snapshot.box = header.box;
    if (header.omegaMatter > 0 && header.box > 0 && header.time > 0) {
        snapshot.cosmology = {header.omegaMatter, header.omegaLambda, header.hubble};
        gadget::inferCosmologicalUnits(result);
        // GADGET itself ignores Redshift, so a mass that fits Omega0 is proof enough.
        if (!snapshot.units && !gadget::looksCosmological(header.omegaMatter, header.box,
                                                          header.time, header.redshift))
            snapshot.cosmology.reset();
    }
    result.format =
        fmt::format("GADGET binary, format {}, {}-endian", named.dialect().labelled ? 2 : 1,
                    named.dialect().swap ? "big" : "little");
    if (pieces.size() > 1) result.format += fmt::format(", in {} files", pieces.size());
    return result;
}

}  // namespace pmsim
