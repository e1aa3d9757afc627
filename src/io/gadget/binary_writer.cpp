#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/binary.hpp"
#include "io/gadget/binary.hpp"
#include "io/gadget/binary_header.hpp"
#include "io/gadget/family.hpp"
#include "io/losses.hpp"

namespace pmsim {
namespace {

/// A marker wraps round for a record of 4 GiB or more, as GADGET's own do.
template <class WriteContents>
void writeRecord(OutputFile& file, std::uint64_t bytes, const WriteContents& writeContents) {
    const auto marker = static_cast<std::uint32_t>(bytes);
    file.write(std::span(&marker, 1));
    writeContents();
    file.write(std::span(&marker, 1));
}

template <class T>
void writeRecord(OutputFile& file, std::span<const T> values) {
    writeRecord(file, values.size_bytes(), [&] { file.write(values); });
}

template <class Real>
std::span<const Real> massesOf(int type, const Snapshot& snapshot,
                               const Particles<Real>& particles) {
    return std::span(particles.mass)
        .subspan(snapshot.firstOfType(type), snapshot.countByType[type]);
}

gadget::BinaryHeader headerOf(const Snapshot& snapshot) {
    gadget::BinaryHeader header{};
    for (int type = 0; type < particleTypeCount; ++type)
        header.count[type] = header.totalCount[type] = snapshot.countByType[type];
    header.mass = gadget::massTableOf(snapshot);
    header.doublePrecisionFlag = snapshot.precision() == Precision::Double ? 1 : 0;
    header.time = snapshot.time;
    header.redshift = snapshot.redshift();
    header.fileCount = 1;
    header.box = snapshot.box.value_or(0);
    const Cosmology cosmology = snapshot.cosmology.value_or(Cosmology{});
    header.omegaMatter = cosmology.omegaMatter;
    header.omegaLambda = cosmology.omegaLambda;
    header.hubble = cosmology.hubble;
    return header;
}

void writeIds(OutputFile& file, const Snapshot& snapshot) {
    const std::span ids(snapshot.ids);
    if (!ids.empty() && std::ranges::max(ids) > std::numeric_limits<std::uint32_t>::max()) {
        writeRecord(file, ids);
        return;
    }
    writeRecord(file, snapshot.size() * sizeof(std::uint32_t), [&] {
        snapshot.forEachBlockOfIds(0, snapshot.size(), [&](std::span<const std::uint64_t> block) {
            writeNumbers<std::uint32_t>(file, block);
        });
    });
}

}  // namespace

Notes writeGadgetBinary(const std::filesystem::path& path, const Snapshot& snapshot) {
    Notes notes = lossesIn("GADGET binary",
                           {.doublePrecision = true,
                            .types = true,
                            .ids = true,
                            .time = true,
                            .box = true,
                            .cosmology = true},
                           snapshot);
    if (snapshot.units == Units::nbody())
        notes.emplace_back("GADGET binary has no units, so give --units nbody to run it.");
    if (const auto& units = snapshot.units; units && snapshot.cosmology) {
        notes.push_back(fmt::format(
            "GADGET binary has no units, so give other codes UnitLength_in_cm {:.7g} and "
            "UnitMass_in_g {:.6g}.{}",
            units->length, units->mass,
            *units == Units::galactic() ? ""
                                        : " For kpc/h, write it with --output-units galactic."));
    }
    OutputFile file(path);
    std::visit(
        [&]<class Real>(const Particles<Real>& particles) {
            const gadget::BinaryHeader header = headerOf(snapshot);
            writeRecord(file, std::span(&header, 1));
            writeRecord(file, std::span(particles.position));
            writeRecord(file, std::span(particles.velocity));
            writeIds(file, snapshot);
            if (header.listedMasses() == 0) return;
            writeRecord(file, header.listedMasses() * sizeof(Real), [&] {
                for (int type = 0; type < particleTypeCount; ++type)
                    if (header.mass[type] == 0) file.write(massesOf(type, snapshot, particles));
            });
        },
        snapshot.particles);
    file.flush();
    return notes;
}

}  // namespace pmsim
