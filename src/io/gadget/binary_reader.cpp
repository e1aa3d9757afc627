#include <fmt/format.h>

#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "io/binary.hpp"
#include "io/gadget/binary.hpp"
#include "io/gadget/binary_header.hpp"
#include "io/gadget/family.hpp"

namespace pmsim {
namespace {

using gadget::BinaryHeader;

constexpr std::uint64_t markerBytes = 4;
constexpr std::uint64_t labelRecordBytes = 16;
using Label = std::array<char, 4>;

struct Dialect {
    bool swap;
    bool labelled;
    std::uint32_t headerBytes;

    /// GADGET-4's own header has three 8-byte numbers for each type that it was built for, and
    /// then 48 bytes. 0 for any other header.
    [[nodiscard]] std::uint32_t gadget4Types() const {
        return headerBytes % 24 == 0 && headerBytes > 48 && headerBytes < 500 ? headerBytes / 24 - 2
                                                                              : 0;
    }
};

std::optional<Dialect> dialectOf(const InputFile& file) {
    if (file.size() < labelRecordBytes + markerBytes) return std::nullopt;
    const bool labelled = file.read<Label>(markerBytes) == Label{'H', 'E', 'A', 'D'};
    const std::uint64_t start = labelled ? labelRecordBytes : 0;
    const auto marker = file.read<std::uint32_t>(start);
    for (const bool swap : {false, true}) {
        const Dialect dialect{swap, labelled, swappedIf(swap, marker)};
        const std::uint64_t end = start + markerBytes + dialect.headerBytes;
        if ((dialect.headerBytes == sizeof(BinaryHeader) || dialect.gadget4Types() > 0) &&
            end + markerBytes <= file.size() && file.read<std::uint32_t>(end) == marker) {
            return dialect;
        }
    }
    return std::nullopt;
}

BinaryHeader readClassicHeader(const InputFile& file, std::uint64_t start, bool swap) {
    auto h = file.read<BinaryHeader>(start);
    const auto correct = [&](auto&... numbers) { ((numbers = swappedIf(swap, numbers)), ...); };
    correct(h.time, h.redshift, h.fileCount, h.box, h.omegaMatter, h.omegaLambda, h.hubble,
            h.hubbleInCodeUnits);
    for (int t = 0; t < particleTypeCount; ++t) correct(h.count[t], h.mass[t], h.totalCount[t]);
    return h;
}

BinaryHeader readGadget4Header(const InputFile& file, std::uint64_t start, const Dialect& dialect) {
    const auto next = [&]<class T>(T& number) {
        number = swappedIf(dialect.swap, file.read<T>(std::exchange(start, start + sizeof(T))));
    };
    BinaryHeader header{};
    const std::size_t types = dialect.gadget4Types();
    std::vector<std::uint64_t> counts(2 * types);  // In this file, and then in all.
    std::vector<double> masses(types);
    std::ranges::for_each(counts, next);
    std::ranges::for_each(masses, next);
    for (double* number : {&header.time, &header.redshift, &header.box}) next(*number);
    next(header.fileCount);
    for (std::size_t type = 0; type < types; ++type) {
        if (counts[type] == 0 && counts[types + type] == 0) continue;
        if (type >= particleTypeCount || counts[type] > std::numeric_limits<std::uint32_t>::max()) {
            file.reject(
                "its GADGET-4 header gives {} particles of type {}, but pmsim takes "
                "types 0 to 5, and under 2^32 of each in one file.",
                counts[type], type);
        }
        header.count[type] = counts[type];
        header.totalCount[type] = counts[types + type];
        header.mass[type] = masses[type];
    }
    return header;
}

StatedCosmology cosmologyIn(const BinaryHeader& header) {
    StatedCosmology stated{.redshift = header.redshift,
                           .omegaMatter = gadget::ifPositive(header.omegaMatter),
                           .hubble = gadget::ifPositive(header.hubble)};
    if (stated.omegaMatter) stated.omegaLambda = header.omegaLambda;
    // Without h in its units, GADGET-4 has H0 here, in km/s/Mpc or km/s/kpc.
    if (const double rate = header.hubbleInCodeUnits;
        header.hubble == 1 && rate > 0.01 && rate < 200)
        stated.hubble = rate / (rate > 1 ? 100 : 0.1);
    return stated;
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
        header_ = dialect_.gadget4Types() > 0 ? readGadget4Header(file, start, dialect_)
                                              : readClassicHeader(file, start, dialect_.swap);
        firstRecord_ = next_ = start + dialect_.headerBytes + markerBytes;
    }

    [[nodiscard]] std::uint32_t markerAt(const InputFile& file, std::uint64_t offset) const {
        return swappedIf(dialect_.swap, file.read<std::uint32_t>(offset));
    }

    /// The next record, or the one with this label.
    Record find(const InputFile& file, std::string_view label, std::string_view contents,
                std::uint64_t numbers) {
        // Some editors add a line end after the last record.
        const auto rejectIfAtEnd = [&] {
            if (next_ > file.size() || file.size() - next_ > 2) return;
            file.reject(
                "has no {}: it ends after a whole record, without them. Write it again "
                "with its {}.",
                contents, contents);
        };
        if (dialect_.labelled) next_ = firstRecord_;
        rejectIfAtEnd();
        while (dialect_.labelled) {
            const auto found = file.read<Label>(next_ + markerBytes);
            next_ += labelRecordBytes;
            if (std::string_view(found.data(), found.size()) == label) break;
            next_ += markerAt(file, next_) + 2 * markerBytes;
            rejectIfAtEnd();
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
            "the record at byte {} has {} bytes, where the header's particles need {} for their "
            "{}. It has no {}, or the header's counts are wrong; write it again.",
            next_, marker, 4 * numbers, contents, contents);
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
    std::uint64_t firstRecord_ = 0;
    std::uint64_t next_ = 0;
    Record position_, velocity_, id_, mass_;
};

}  // namespace

bool isGadgetBinary(const InputFile& file) {
    return dialectOf(file).has_value();
}

ParticleInput readGadgetBinary(const InputFile& file, const ReadOptions& options) {
    const Piece named(file);
    const BinaryHeader& header = named.header();
    ParticleInput result;
    std::vector<Piece> pieces;
    std::vector<gadget::TypeCounts> counts;
    for (const auto& path : gadget::piecesOf(file.path(), header.fileCount, result.sources)) {
        const Piece& piece = pieces.emplace_back(InputFile(path));
        gadget::checkSameTime(path, piece.header().time, header.time);
        std::ranges::copy(piece.header().count, counts.emplace_back().begin());
    }

    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = options.ranks;
    const bool isDouble = std::ranges::any_of(pieces, &Piece::isDouble);
    const auto places = gadget::allocate(
        file.path(), counts, isDouble ? Precision::Double : Precision::Single, true, snapshot);
    for (std::size_t p = 0; p < pieces.size(); ++p) {
        std::visit([&](auto& particles) { pieces[p].read(places[p], particles, snapshot); },
                   snapshot.particles);
    }

    for (int type = 0; type < particleTypeCount; ++type)
        gadget::checkTotal(file.path(), type, header.totalCount[type], snapshot.countByType[type]);
    snapshot.time = header.time;
    snapshot.units.reset();
    if (header.box > 0) snapshot.box = header.box;
    result.stated = cosmologyIn(header);
    const Dialect& dialect = named.dialect();
    result.mayHideBox = dialect.gadget4Types() > 0;
    result.format =
        fmt::format("GADGET{} binary, format {}, {}-endian", result.mayHideBox ? "-4" : "",
                    dialect.labelled ? 2 : 1, dialect.swap ? "big" : "little");
    if (pieces.size() > 1) result.format += fmt::format(", in {} files", pieces.size());
    return result;
}

}  // namespace pmsim
