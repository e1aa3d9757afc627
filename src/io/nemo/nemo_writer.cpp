#include <algorithm>
#include <limits>

#include "io/binary.hpp"
#include "io/losses.hpp"
#include "io/nemo/nemo.hpp"

namespace pmsim {
namespace {

template <class T>
constexpr char typeOf = std::is_integral_v<T> ? 'i' : "fd"[sizeof(T) / 8];

/// All of an item but its data.
void beginItem(OutputFile& file, char type, std::string_view tag,
               std::vector<std::int32_t> shape = {}) {
    file.write(std::span(shape.empty() ? &nemo::scalarMagic : &nemo::arrayMagic, 1));
    file.write(std::string{type, '\0'} + (tag.empty() ? "" : std::string(tag) + '\0'));
    if (!shape.empty()) shape.push_back(0);
    file.write(std::span(shape));
}

template <class T>
void writeScalar(OutputFile& file, std::string_view tag, T value) {
    beginItem(file, typeOf<T>, tag);
    file.write(std::span(&value, 1));
}

template <class Real>
void writeArrays(OutputFile& file, const Particles<Real>& particles, const Snapshot& snapshot) {
    const auto count = static_cast<std::int32_t>(particles.size());
    beginItem(file, typeOf<Real>, "Mass", {count});
    file.write(std::span(particles.mass));
    beginItem(file, typeOf<Real>, "PhaseSpace", {count, 2, 3});
    HostArray<Vec3<Real>> block;
    for (std::size_t first = 0; first < particles.size(); first += block.size() / 2) {
        block.resize(2 * std::min(numbersPerBlock, particles.size() - first));
        for (std::size_t n = 0; n < block.size(); n += 2) {
            block[n] = particles.position[first + n / 2];
            block[n + 1] = particles.velocity[first + n / 2];
        }
        file.write(std::span(block));
    }
    if (!snapshot.softening) return;
    beginItem(file, typeOf<Real>, "Eps", {count});
    std::vector<Real> lengths;
    for (int type = 0; type < particleTypeCount; ++type) {
        lengths.insert(lengths.end(), snapshot.countByType[type],
                       static_cast<Real>(snapshot.softening->length[type]));
    }
    file.write(std::span(lengths));
}

}  // namespace

Notes writeNemo(const std::filesystem::path& path, const Snapshot& snapshot) {
    const bool hasKeys = !snapshot.ids.empty() &&
                         std::ranges::max(snapshot.ids) <= std::numeric_limits<std::int32_t>::max();
    Notes notes =
        lossesIn("NEMO", {.doublePrecision = true, .ids = hasKeys, .time = true, .softening = true},
                 snapshot);
    if (!snapshot.units) notes.emplace_back(unknownUnitsNote);

    const auto count = static_cast<std::int32_t>(snapshot.size());
    OutputFile file(path);
    beginItem(file, '(', "SnapShot");
    beginItem(file, '(', "Parameters");
    writeScalar(file, "Nobj", count);
    writeScalar(file, "Time", snapshot.time);
    beginItem(file, ')', "");
    beginItem(file, '(', "Particles");
    writeScalar(file, "CoordSystem", nemo::cartesian << 16 | 3 << 8 | 2);
    std::visit([&](const auto& set) { writeArrays(file, set, snapshot); }, snapshot.particles);
    if (hasKeys) {
        beginItem(file, 'i', "Key", {count});
        writeNumbers<std::int32_t>(file, std::span(snapshot.ids));
    }
    beginItem(file, ')', "");
    beginItem(file, ')', "");
    file.flush();
    return notes;
}

}  // namespace pmsim
