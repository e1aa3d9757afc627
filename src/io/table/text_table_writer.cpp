#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <charconv>

#include "io/losses.hpp"
#include "io/table/text_table.hpp"

namespace pmsim {
namespace {

constexpr std::size_t rowsPerBlock = 1 << 12;
constexpr std::size_t blocksAtOnce = 16;

/// Each number has the fewest digits that read back as the same bits.
template <class Real>
void formatRows(const Snapshot& snapshot, const Particles<Real>& particles, std::size_t first,
                std::size_t end, char separator, std::string& text) {
    constexpr std::size_t longestRow = std::size_t{9} * 25;
    text.resize(first < end ? (end - first) * longestRow : 0);
    char* next = text.data();
    const auto add = [&](auto... numbers) {
        ((next = std::to_chars(next, text.data() + text.size(), numbers).ptr, *next++ = separator),
         ...);
    };
    for (std::size_t i = first, type = 0; i < end; ++i) {
        while (i >= snapshot.firstOfType(static_cast<int>(type) + 1)) ++type;
        const auto& [x, y, z] = particles.position[i];
        const auto& [vx, vy, vz] = particles.velocity[i];
        add(snapshot.ids.empty() ? i + 1 : snapshot.ids[i], type, particles.mass[i], x, y, z, vx,
            vy, vz);
        next[-1] = '\n';
    }
    text.resize(next - text.data());
}

void writeTable(const std::filesystem::path& path, const Snapshot& snapshot,
                const std::string& heading, char separator) {
    OutputFile file(path);
    file.write(heading);
    std::array<std::string, blocksAtOnce> texts;
    for (std::size_t start = 0; start < snapshot.size(); start += blocksAtOnce * rowsPerBlock) {
#pragma omp parallel for schedule(dynamic)
        for (std::size_t block = 0; block < blocksAtOnce; ++block) {
            const std::size_t first = start + block * rowsPerBlock;
            const std::size_t end = std::min(first + rowsPerBlock, snapshot.size());
            std::visit(
                [&](const auto& set) {
                    formatRows(snapshot, set, first, end, separator, texts[block]);
                },
                snapshot.particles);
        }
        for (const std::string& text : texts) file.write(text);
    }
    file.flush();
}

}  // namespace

Notes writeTextTable(const std::filesystem::path& path, const Snapshot& snapshot) {
    Notes notes = lossesIn("Text",
                           {.doublePrecision = true,
                            .types = true,
                            .ids = true,
                            .time = true,
                            .box = true,
                            .units = true,
                            .cosmology = true,
                            .darkEnergy = true,
                            .softening = true},
                           snapshot);
    std::string heading = fmt::format("{}\n# particles: {}\n# time: {}\n", ownTableHeading,
                                      snapshot.size(), snapshot.time);
    if (snapshot.box) heading += fmt::format("# box: {}\n", *snapshot.box);
    if (const auto& softening = snapshot.softening) {
        const auto lengths =
            std::span(softening->length).first(softening->isUniform() ? 1 : particleTypeCount);
        heading += fmt::format("# softening: {}\n", fmt::join(lengths, " "));
        if (softening->kernel == SofteningKernel::Spline) heading += "# softening kernel: spline\n";
    }
    if (const auto& c = snapshot.cosmology) {
        heading += fmt::format("# cosmology, as Omega0 OmegaLambda h: {} {} {}\n", c->omegaMatter,
                               c->omegaLambda, c->hubble);
        heading += fmt::format("# dark energy, as w0 wa: {} {}\n", c->w0, c->wa);
    }
    const auto& u = snapshot.units;
    heading += u ? fmt::format("# units of length, mass and velocity in cgs, then G: {} {} {} {}\n",
                               u->length, u->mass, u->velocity, u->gravitationalConstant)
                 : "# units: unknown\n";
    writeTable(path, snapshot, heading + "# id type m x y z vx vy vz\n", ' ');
    return notes;
}

Notes writeCsvTable(const std::filesystem::path& path, const Snapshot& snapshot) {
    writeTable(path, snapshot, "id,type,m,x,y,z,vx,vy,vz\n", ',');
    Notes notes = lossesIn("CSV", {.doublePrecision = true, .types = true, .ids = true}, snapshot);
    if (!snapshot.units) notes.emplace_back(unknownUnitsNote);
    return notes;
}

}  // namespace pmsim
