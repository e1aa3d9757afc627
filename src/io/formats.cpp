#include "io/formats.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "io/abin.hpp"
#include "io/file.hpp"

namespace pmsim {
namespace {

template <class Real>
void checkParticles(const Particles<Real>& particles, const InputFile& file) {
    const auto reject = [&](std::size_t i, std::string_view problem) {
        file.reject(fmt::format("particle {} of {} has {}. Correct or remove it.", i + 1,
                                particles.size(), problem));
    };
    for (std::size_t i = 0; i < particles.size(); ++i) {
        if (!std::isfinite(particles.mass[i])) reject(i, "a mass that is not a finite number");
        if (particles.mass[i] < 0) reject(i, fmt::format("a negative mass, {}", particles.mass[i]));
        if (!isFinite(particles.position[i])) reject(i, "a position that is not a finite number");
        if (!isFinite(particles.velocity[i])) reject(i, "a velocity that is not a finite number");
    }
}

}  // namespace

Snapshot readSnapshot(const std::filesystem::path& path) {
    const InputFile file(path);
    if (file.size() == 0) file.reject("is empty. Copy or generate it again.");
    Snapshot snapshot = readAbin(file);
    std::visit([&](const auto& particles) { checkParticles(particles, file); }, snapshot.particles);
    return snapshot;
}

void checkOutputFile(const std::filesystem::path& path, bool overwrite) {
    if (!path.string().ends_with(".a.bin")) {
        throw InputError(fmt::format("{}: the name must end in .a.bin.", path.string()));
    }
    checkNewFile(path, overwrite);
}

void writeSnapshot(const std::filesystem::path& path, const Snapshot& snapshot) {
    StagedFile staged(path);
    writeAbin(staged.path(), snapshot);
    staged.commit();
}

}  // namespace pmsim
