#include "io/abin.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <span>

namespace pmsim {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t headerBytes = sizeof(std::int32_t);
constexpr std::uint64_t bytesPerParticle = sizeof(float) + 2 * sizeof(Vec3f);

}  // namespace

Snapshot readAbin(const InputFile& file) {
    const auto declared = file.read<std::int32_t>(0);
    if (declared <= 0) {
        file.reject(fmt::format(
            "its first four bytes give {} particles. An .a.bin file starts with a positive "
            "little-endian count.",
            declared));
    }
    const auto count = static_cast<std::uint64_t>(declared);
    const std::uint64_t expected = headerBytes + bytesPerParticle * count;
    if (file.size() != expected) {
        file.reject(fmt::format(
            "its first four bytes give {} particles, which take {} bytes, but it has {}. It is cut "
            "short, or the count is wrong; copy or generate it again.",
            count, expected, file.size()));
    }

    Particles<float> particles(count);
    file.read(headerBytes, std::span(particles.mass));
    file.read(headerBytes + count * sizeof(float), std::span(particles.position));
    file.read(expected - count * sizeof(Vec3f), std::span(particles.velocity));

    Snapshot snapshot;
    snapshot.particles = std::move(particles);
    snapshot.countByType[haloType] = count;
    snapshot.box = abinBox;
    return snapshot;
}

void writeAbin(const std::filesystem::path& path, const Snapshot& snapshot) {
    const auto& particles = std::get<Particles<float>>(snapshot.particles);
    const auto count = static_cast<std::int32_t>(particles.size());
    OutputFile file(path);
    file.write(std::span(&count, 1));
    file.write(std::span(particles.mass));
    file.write(std::span(particles.position));
    file.write(std::span(particles.velocity));
    file.flush();
}

}  // namespace pmsim
