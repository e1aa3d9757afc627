#include "io/tipsy.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "core/memory.hpp"
#include "io/binary.hpp"
#include "io/losses.hpp"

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

/// Tipsy gives each particle a softening, where pmsim has one for all.
struct SofteningRange {
    float least = std::numeric_limits<float>::infinity();
    float most = 0;
    double sum = 0;
    double count = 0;

    void add(float softening) { *this += {softening, softening, softening, 1}; }

    SofteningRange& operator+=(const SofteningRange& other) {
        least = std::min(least, other.least);
        most = std::max(most, other.most);
        sum += other.sum;
        count += other.count;
        return *this;
    }

    void applyTo(ParticleFile& result) const {
        if (most == 0) return;
        if (!std::isfinite(sum) || least < 1e-30F || most > 2 * least) {
            result.notes.push_back(
                fmt::format("The file's softenings range from {:g} to {:g}, so they are not used.",
                            least, most));
            return;
        }
        result.snapshot.softening = least == most ? least : sum / count;
        if (least == most) return;
        result.notes.push_back(
            fmt::format("The file's softenings range from {:g} to {:g}; their mean stands for all.",
                        least, most));
    }
};

/// Reads `count` records at `offset` into the particles from `first` on.
template <bool Swap>
SofteningRange readRecords(const InputFile& file, std::uint64_t offset, const Family& family,
                           std::size_t first, std::size_t count, Particles<float>& particles) {
    constexpr std::size_t recordsPerTask = numbersPerTask / 4;
    std::vector<SofteningRange> byTask(divideRoundingUp(count, recordsPerTask));
    forEachBlockInParallel<float>(
        count, recordsPerTask, [&](std::size_t start, std::size_t size, HostArray<float>& block) {
            SofteningRange softenings;
            for (std::size_t n = start; n < start + size;) {
                block.resize(std::min(recordsPerBlock, start + size - n) * family.fields);
                file.read(offset + n * family.fields * sizeof(float), std::span(block));
                for (std::size_t at = 0; at < block.size(); at += family.fields, ++n) {
                    const auto field = [&](std::size_t index) {
                        return swappedIf(Swap, block[at + index]);
                    };
                    particles.mass[first + n] = field(0);
                    particles.position[first + n] = {field(1), field(2), field(3)};
                    particles.velocity[first + n] = {field(4), field(5), field(6)};
                    if (family.softeningField) softenings.add(field(*family.softeningField));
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

ParticleFile readTipsy(const InputFile& file, const ReadOptions& options) {
    const Header header = readHeader(file).value_or(Header{});
    std::uint64_t total = 0;
    std::uint64_t recordBytes = 0;
    for (std::size_t f = 0; f < families.size(); ++f) {
        total += header.counts[f];
        recordBytes += header.counts[f] * families[f].fields * sizeof(float);
    }
    if (file.size() != recordBytes + paddedHeaderBytes &&
        file.size() != recordBytes + shortHeaderBytes) {
        file.reject(fmt::format(
            "its Tipsy header gives {} particles, which take {} bytes, but it has {}. It is cut "
            "short, or not in single precision; copy or write it again.",
            total, recordBytes + paddedHeaderBytes, file.size()));
    }
    checkRoomForParticles(file.path().string(), total, 7 * sizeof(float), options.ranks);

    ParticleFile result;
    result.snapshot.ranks = options.ranks;
    auto& particles = result.snapshot.allocate<float>(static_cast<std::int64_t>(total));
    SofteningRange softenings;
    const auto read = header.swap ? readRecords<true> : readRecords<false>;
    std::uint64_t offset = file.size() - recordBytes;
    for (std::size_t f = 0; f < families.size(); ++f) {
        const Family& family = families[f];
        result.snapshot.countByType[family.type] = header.counts[f];
        const auto [skipped, place, count] =
            result.snapshot.heldOf(result.snapshot.ofType(family.type));
        const std::size_t bytes = family.fields * sizeof(float);
        softenings += read(file, offset + skipped * bytes, family, place, count, particles);
        offset += header.counts[f] * bytes;
    }
    options.ranks.sum(softenings).applyTo(result);
    result.snapshot.time = header.time;
    result.format = fmt::format("Tipsy, {}-endian", header.swap ? "big" : "little");
    result.unitsAssumed = true;
    result.mayHideBox = true;
    return result;
}

Notes writeTipsy(const std::filesystem::path& path, const Snapshot& snapshot) {
    const auto& counts = snapshot.countByType;
    const std::size_t stars = counts[starType] + counts[starType + 1];
    const std::size_t dark = snapshot.size() - stars;
    const bool keepsTypes = counts[haloType] + counts[starType] == snapshot.size();
    Notes notes =
        lossesIn("Tipsy", {.types = keepsTypes, .time = true, .softening = true}, snapshot);

    if (!snapshot.units) notes.emplace_back(unknownUnitsNote);

    OutputFile file(path);
    const double time = swappedIf(true, snapshot.time);
    file.write(std::span(&time, 1));
    for (const std::size_t number :
         std::array<std::size_t, 6>{snapshot.size(), 3, 0, dark, stars, 0}) {
        const std::uint32_t word = swappedIf(true, static_cast<std::uint32_t>(number));
        file.write(std::span(&word, 1));
    }
    const auto softening = static_cast<float>(snapshot.softening.value_or(0));
    std::visit(
        [&](const auto& particles) {
            writeRecords(file, families[1], particles, 0, dark, softening);
            writeRecords(file, families[2], particles, dark, dark + stars, softening);
        },
        snapshot.particles);
    file.flush();
    return notes;
}

}  // namespace pmsim
