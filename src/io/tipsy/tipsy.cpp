#include "io/tipsy/tipsy.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "io/binary.hpp"
#include "io/comoving_file.hpp"
#include "io/losses.hpp"
#include "io/softening_range.hpp"

namespace pmsim {
namespace {

/// Every record starts with the mass, the position and the velocity.
struct Family {
    int type;
    std::size_t fields;
    std::optional<std::size_t> softeningField;
};

constexpr std::array<Family, 3> families{{{gasType, 12, {}}, {haloType, 9, 7}, {starType, 11, 9}}};

/// Most writers pad this to 32 bytes.
constexpr std::uint64_t shortHeaderBytes = 28;
constexpr std::uint64_t paddedHeaderBytes = 32;
constexpr std::size_t recordsPerBlock = 1 << 12;

/// Tipsy's eps is that of a spline whose central potential is -1.4 / eps.
constexpr double epsOverPlummer = 1.4;

struct Header {
    bool swap;
    double time;
    std::array<std::uint64_t, 3> counts;
};

std::optional<Header> readHeader(const InputFile& file) {
    if (file.size() < shortHeaderBytes) return std::nullopt;
    for (const bool swap : {false, true}) {
        const auto word = [&](std::uint64_t index) -> std::uint64_t {
            return swappedIf(swap, file.read<std::uint32_t>(8 + 4 * index));
        };
        const Header header{
            swap, swappedIf(swap, file.read<double>(0)), {word(2), word(3), word(4)}};
        const bool sensible = word(1) >= 1 && word(1) <= 3;  // The number of dimensions.
        if (sensible && word(0) == word(2) + word(3) + word(4)) return header;
    }
    return std::nullopt;
}

/// ChaNGa and PKDGRAV may write positions, or those and velocities, in double precision.
enum class Doubles : std::uint8_t { None = 0, Positions = 3, PositionsAndVelocities = 6 };

std::size_t recordBytes(const Family& family, Doubles doubles) {
    return (family.fields + static_cast<std::size_t>(doubles)) * sizeof(float);
}

/// Reads `count` records at `offset` into the particles from `first` on.
template <bool Swap, class Real>
SofteningRange readRecords(const InputFile& file, std::uint64_t offset, const Family& family,
                           Doubles doubles, std::size_t first, std::size_t count,
                           Particles<Real>& particles) {
    constexpr std::size_t recordsPerTask = numbersPerTask / 4;
    const std::size_t bytes = recordBytes(family, doubles);
    std::vector<SofteningRange> byTask(divideRoundingUp(count, recordsPerTask));
    forEachBlockInParallel<char>(
        count, recordsPerTask, [&](std::size_t start, std::size_t size, HostArray<char>& block) {
            SofteningRange softenings;
            for (std::size_t n = start; n < start + size;) {
                block.resize(std::min(recordsPerBlock, start + size - n) * bytes);
                file.read(offset + n * bytes, std::span(block));
                for (std::size_t at = 0; at < block.size(); at += bytes, ++n) {
                    const char* next = &block[at];
                    const auto take = [&]<class T>(T number) {
                        std::memcpy(&number, std::exchange(next, next + sizeof(T)), sizeof(T));
                        return swappedIf(Swap, number);
                    };
                    particles.mass[first + n] = take(0.0F);
                    particles.position[first + n] = {take(Real{}), take(Real{}), take(Real{})};
                    particles.velocity[first + n] =
                        doubles == Doubles::Positions
                            ? Vec3<Real>{take(0.0F), take(0.0F), take(0.0F)}
                            : Vec3<Real>{take(Real{}), take(Real{}), take(Real{})};
                    if (!family.softeningField) continue;
                    next += (*family.softeningField - 7) * sizeof(float);
                    softenings.add(static_cast<float>(take(0.0F) / epsOverPlummer));
                }
            }
            byTask[start / recordsPerTask] = softenings;
        });
    SofteningRange all;
    for (const SofteningRange& part : byTask) all += part;
    return all;
}

template <class Real>
void writeRecords(OutputFile& file, const Family& family, const Particles<Real>& particles,
                  std::size_t first, std::size_t end, float softening) {
    HostArray<float> block;
    for (; first < end; first += recordsPerBlock) {
        const std::size_t count = std::min(recordsPerBlock, end - first);
        block.assign(count * family.fields, 0);
        for (std::size_t n = 0; n < count; ++n) {
            float* record = &block[n * family.fields];
            const auto set = [&](std::size_t field, auto value) {
                record[field] = swappedIf(true, static_cast<float>(value));
            };
            set(0, particles.mass[first + n]);
            PMSIM_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                set(1 + axis, particles.position[first + n][axis]);
                set(4 + axis, particles.velocity[first + n][axis]);
            }
            if (family.softeningField) set(*family.softeningField, softening);
        }
        file.write(std::span(block));
    }
}

}  // namespace

bool isTipsy(const InputFile& file) {
    return readHeader(file).has_value();
}

ParticleInput readTipsy(const InputFile& file, const ReadOptions& options) {
    const Header header = readHeader(file).value_or(Header{});
    const std::uint64_t total = header.counts[0] + header.counts[1] + header.counts[2];
    const auto bytesWith = [&](Doubles doubles) {
        std::uint64_t bytes = 0;
        for (std::size_t f = 0; f < families.size(); ++f)
            bytes += header.counts[f] * recordBytes(families[f], doubles);
        return bytes;
    };
    constexpr std::array choices{Doubles::None, Doubles::Positions,
                                 Doubles::PositionsAndVelocities};
    const auto* doubles = std::ranges::find_if(choices, [&](Doubles choice) {
        const std::uint64_t rest = file.size() - bytesWith(choice);
        return rest == paddedHeaderBytes || rest == shortHeaderBytes;
    });
    if (doubles == choices.end()) {
        file.reject(
            "its Tipsy header gives {} particles, which take {} bytes, or {} in double precision, "
            "but it has {}. It may be cut short; copy or write it again.",
            total, bytesWith(Doubles::None) + paddedHeaderBytes,
            bytesWith(choices.back()) + paddedHeaderBytes, file.size());
    }
    const bool single = *doubles == Doubles::None;
    checkRoomForParticles(file.path().string(), total,
                          7 * (single ? sizeof(float) : sizeof(double)), options.ranks);

    ParticleInput result;
    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = options.ranks;
    TypeLengths lengths;
    const auto fill = [&]<class Real>(Particles<Real>& particles) {
        const auto read = header.swap ? readRecords<true, Real> : readRecords<false, Real>;
        std::uint64_t offset = file.size() - bytesWith(*doubles);
        for (std::size_t f = 0; f < families.size(); ++f) {
            const Family& family = families[f];
            snapshot.countByType[family.type] = header.counts[f];
            const auto [skipped, place, count] = snapshot.heldOf(snapshot.ofType(family.type));
            const std::size_t bytes = recordBytes(family, *doubles);
            const SofteningRange softenings =
                read(file, offset + skipped * bytes, family, *doubles, place, count, particles);
            lengths[family.type] = options.ranks.sum(softenings).common(result.notes);
            offset += header.counts[f] * bytes;
        }
    };
    if (single) {
        fill(snapshot.allocate<float>(static_cast<std::int64_t>(total)));
    } else {
        fill(snapshot.allocate<double>(static_cast<std::int64_t>(total)));
    }
    snapshot.softening = Softening::from(lengths, snapshot.countByType);
    if (snapshot.softening) {
        result.notes.emplace_back(
            "The softening is the file's eps over 1.4, from a spline to a Plummer length.");
    }
    snapshot.time = header.time;
    result.convention = ComovingConvention::Tipsy;
    result.format = fmt::format("Tipsy, {}-endian", header.swap ? "big" : "little");
    result.unitsAssumed = true;
    result.mayHideBox = true;
    return result;
}

Notes writeTipsy(const std::filesystem::path& path, const Snapshot& given) {
    const auto& counts = given.countByType;
    const std::size_t stars = counts[starType] + counts[starType + 1];
    const std::size_t dark = given.size() - stars;
    const bool keepsTypes = counts[haloType] + counts[starType] == given.size();
    Notes notes = lossesIn("Tipsy", {.types = keepsTypes, .time = true, .softening = true}, given);
    if (!given.units) notes.emplace_back(unknownUnitsNote);

    std::optional<Snapshot> inUnitBox;
    if (given.cosmology && given.box && given.units) {
        toTipsyUnits(inUnitBox.emplace(given));
        notes.emplace_back(
            "It is in Tipsy's cosmological units: the box, G and the critical density are 1.");
    }
    const Snapshot& snapshot = inUnitBox ? *inUnitBox : given;

    OutputFile file(path);
    const double time = swappedIf(true, snapshot.time);
    file.write(std::span(&time, 1));
    for (const std::size_t number :
         std::array<std::size_t, 6>{snapshot.size(), 3, 0, dark, stars, 0}) {
        const std::uint32_t word = swappedIf(true, static_cast<std::uint32_t>(number));
        file.write(std::span(&word, 1));
    }
    const Softening softening = snapshot.softening.value_or(Softening{});
    for (int type = 0; type < particleTypeCount; ++type) {
        const auto eps = static_cast<float>(softening.length[type] * epsOverPlummer);
        std::visit(
            [&](const auto& particles) {
                writeRecords(file, families[type < starType ? 1 : 2], particles,
                             snapshot.firstOfType(type), snapshot.firstOfType(type + 1), eps);
            },
            snapshot.particles);
    }
    file.flush();
    return notes;
}

}  // namespace pmsim
