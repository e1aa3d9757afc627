#include "io/abin/abin.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <span>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/binary.hpp"
#include "io/losses.hpp"

namespace pmsim {
namespace {

constexpr double classicBox = 6;
constexpr std::uint64_t headerBytes = sizeof(std::int32_t);
constexpr std::uint64_t bytesPerParticle = sizeof(float) + 2 * sizeof(Vec3f);

template <class Real>
void checkFit(const Snapshot& snapshot, const Particles<Real>& particles) {
    const auto refuse = [](std::string_view reason) {
        throw InputError(
            "An .a.bin file means G = 1 and the periodic box from 0 to {}, but {}. Write .hdf5 "
            "instead.",
            classicBox, reason);
    };
    if (!snapshot.units) refuse("the input's units are unknown (if G is 1, give --units nbody)");
    if (snapshot.units && snapshot.units->gravitationalConstant != 1)
        refuse(fmt::format("G is {:g} here", snapshot.units->gravitationalConstant));
    if (snapshot.cosmology) refuse("this is a cosmological snapshot");
    if (snapshot.box == classicBox) return;
    if (snapshot.box) refuse(fmt::format("this box has side {:g}", *snapshot.box));
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const auto [x, y, z] = particles.position[i];
        if (std::min({x, y, z}) >= 0 && std::max({x, y, z}) < classicBox) continue;
        refuse(fmt::format("particle {} is at ({:g}, {:g}, {:g})", i + 1, x, y, z));
    }
}

}  // namespace

bool isAbin(const InputFile& file) {
    return file.size() > headerBytes &&
           file.size() == headerBytes + bytesPerParticle * file.read<std::uint32_t>(0);
}

ParticleInput readAbin(const InputFile& file, const ReadOptions& options) {
    const auto declared = file.read<std::int32_t>(0);
    if (declared <= 0) {
        file.reject(
            "its first four bytes give {} particles. An .a.bin file starts with a positive "
            "little-endian count.",
            declared);
    }
    const auto count = static_cast<std::uint64_t>(declared);
    if (!isAbin(file)) {
        file.reject(
            "its first four bytes give {} particles, which take {} bytes, but it has {}. It is cut "
            "short, or the count is wrong; copy or generate it again.",
            count, headerBytes + bytesPerParticle * count, file.size());
    }
    checkRoomForParticles(file.path().string(), count, bytesPerParticle, options.ranks);

    ParticleInput result;
    result.snapshot.ranks = options.ranks;
    auto& particles = result.snapshot.allocate<float>(declared);
    const auto [first, held] = result.snapshot.held();
    readNumbers<float>(file, headerBytes + first * sizeof(float), false, std::span(particles.mass));
    readNumbers<float>(file, headerBytes + count * sizeof(float) + first * sizeof(Vec3f), false,
                       componentsOf(particles.position, 0, held));
    readNumbers<float>(file, file.size() - (count - first) * sizeof(Vec3f), false,
                       componentsOf(particles.velocity, 0, held));
    result.snapshot.countByType[haloType] = count;
    result.snapshot.box = classicBox;
    result.format = ".a.bin";
    result.classic = true;
    return result;
}

Notes writeAbin(const std::filesystem::path& path, const Snapshot& snapshot) {
    Notes notes = lossesIn(".a.bin", {.box = true}, snapshot);
    if (!snapshot.box) notes.emplace_back("An .a.bin file runs in a periodic box of side 6.");
    std::visit(
        [&]<class Real>(const Particles<Real>& particles) {
            checkFit(snapshot, particles);
            const auto count = static_cast<std::int32_t>(particles.size());
            OutputFile file(path);
            file.write(std::span(&count, 1));
            writeNumbers<float>(file, std::span(particles.mass));
            writeNumbers<float>(file, componentsOf(particles.position, 0, count));
            writeNumbers<float>(file, componentsOf(particles.velocity, 0, count));
            file.flush();
        },
        snapshot.particles);
    return notes;
}

}  // namespace pmsim
