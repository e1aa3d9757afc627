#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

#include "io/checksum.hpp"
#include "io/gadget/family.hpp"
#include "io/gadget/hdf5_layout.hpp"
#include "io/hdf5.hpp"

namespace pmsim {
namespace {

/// The powers of the code units that make up a quantity's unit.
struct Powers {
    double length = 0;
    double mass = 0;
    double velocity = 0;
    double scaleFactor = 0;  ///< Of the a that makes a comoving quantity physical.
};

void setUnit(const hdf5::Dataset& dataset, const Powers& powers, const Snapshot& snapshot) {
    if (!snapshot.units) return;
    const Units& units = *snapshot.units;
    const bool comoving = snapshot.cosmology.has_value();
    dataset.setAttribute("length_scaling", powers.length);
    dataset.setAttribute("mass_scaling", powers.mass);
    dataset.setAttribute("velocity_scaling", powers.velocity);
    dataset.setAttribute("a_scaling", comoving ? powers.scaleFactor : 0);
    dataset.setAttribute("h_scaling", comoving ? 0 - powers.length - powers.mass : 0);
    dataset.setAttribute("to_cgs", std::pow(units.length, powers.length) *
                                       std::pow(units.mass, powers.mass) *
                                       std::pow(units.velocity, powers.velocity));
}

void writeHeader(const hdf5::Group& file, const Snapshot& snapshot,
                 const std::array<double, particleTypeCount>& massTable) {
    const hdf5::Group header = file.createGroup("Header");
    header.setAttribute("NumPart_ThisFile", snapshot.countByType);
    header.setAttribute("NumPart_Total", snapshot.countByType);
    header.setAttribute("NumPart_Total_HighWord", std::array<std::uint32_t, particleTypeCount>{});
    header.setAttribute("MassTable", massTable);
    header.setAttribute("NumFilesPerSnapshot", std::int32_t{1});
    header.setAttribute("BoxSize", snapshot.box.value_or(0));
    header.setAttribute("Time", snapshot.time);
    header.setAttribute("Redshift", snapshot.redshift());
    header.setAttribute("Code", std::string("pmsim"));

    // SWIFT and AREPO abort without these.
    for (const char* flag : {"Entropy_ICs", "Sfr", "Cooling", "StellarAge", "Metals", "Feedback"})
        header.setAttribute(fmt::format("Flag_{}", flag), std::int32_t{0});
    header.setAttribute("Flag_DoublePrecision",
                        std::int32_t{snapshot.precision() == Precision::Double ? 1 : 0});

    // yt takes OmegaLambda = 0 to mean that there is no cosmology.
    const Cosmology cosmology = snapshot.cosmology.value_or(Cosmology{});
    const bool needsLambda = snapshot.cosmology && cosmology.omegaLambda == 0;
    header.setAttribute("Omega0", cosmology.omegaMatter);
    header.setAttribute("OmegaLambda", needsLambda ? 1e-30 : cosmology.omegaLambda);
    header.setAttribute("HubbleParam", cosmology.hubble);

    if (!snapshot.units) return;
    const Units& units = *snapshot.units;
    header.setAttribute("UnitLength_in_cm", units.length);
    header.setAttribute("UnitMass_in_g", units.mass);
    header.setAttribute("UnitVelocity_in_cm_per_s", units.velocity);
    if (!snapshot.cosmology)
        header.setAttribute("Time_GYR", snapshot.time * units.time() / cgs::gigayear);
    // This selects the viewers' AREPO readers, which take the units from the file.
    file.createGroup("Config").setAttribute("VORONOI", std::int32_t{0});
}

/// Only the root has one.
using RootsGroup = std::optional<hdf5::Group>;

/// Writes the particles of one type. An empty array is a field that was not asked for.
class TypeWriter {
public:
    TypeWriter(const RootsGroup& file, const Snapshot& snapshot, int type)
        : snapshot_(snapshot),
          count_(snapshot.countByType[type]),
          held_(snapshot.held().partOf(snapshot.ofType(type))) {
        if (file) group_.emplace(file->createGroup(fmt::format("PartType{}", type)));
    }

    template <class T>
    void write(const std::string& name, const HostArray<T>& values, const Powers& powers) {
        if (snapshot_.ranks.fromRoot(values.size()) == 0) return;
        store<T>(name, powers,
                 [&](const IndexRange& block) { return &values[held_.first + block.first]; });
    }

    void writeIds() {
        HostArray<std::uint64_t> buffer;
        store<std::uint64_t>("ParticleIDs", {}, [&](const IndexRange& block) {
            buffer.clear();
            snapshot_.forEachBlockOfIds(held_.first + block.first, block.count,
                                        [&](std::span<const std::uint64_t> ids) {
                                            buffer.insert(buffer.end(), ids.begin(), ids.end());
                                        });
            return buffer.data();
        });
    }

private:
    template <class T, class Read>
    void store(const std::string& name, const Powers& powers, const Read& read) {
        const auto numbersOf = [](const T* values) {
            if constexpr (std::is_arithmetic_v<T>) {
                return values;
            } else {
                return &values->x;
            }
        };
        using Number = std::remove_cvref_t<decltype(*numbersOf(nullptr))>;
        std::optional<hdf5::Dataset> dataset;
        if (group_) {
            dataset.emplace(group_->createDataset<Number>(
                name, std::is_arithmetic_v<T> ? hdf5::Shape{count_} : hdf5::Shape{count_, 3}));
        }
        Checksum checksum;
        std::size_t done = 0;
        snapshot_.ranks.streamToRoot<T>(held_.count, read, [&](std::span<const T> block) {
            dataset.value().writeRows(std::exchange(done, done + block.size()), block.size(),
                                      numbersOf(block.data()));
            checksum.add(block);
        });
        if (!dataset) return;
        setUnit(*dataset, powers, snapshot_);
        dataset->setAttribute(Checksum::attributeName, checksum.value());
    }

    RootsGroup group_;
    const Snapshot& snapshot_;
    std::size_t count_;
    IndexRange held_;
};

template <class Real>
void writeParticles(const RootsGroup& file, const Snapshot& snapshot,
                    const Particles<Real>& particles) {
    for (int type = 0; type < particleTypeCount; ++type) {
        if (snapshot.countByType[type] == 0) continue;
        TypeWriter writer(file, snapshot, type);
        writer.write("Coordinates", particles.position, {.length = 1, .scaleFactor = 1});
        writer.write("Velocities", particles.velocity, {.velocity = 1, .scaleFactor = 0.5});
        writer.write("Masses", particles.mass, {.mass = 1});
        writer.writeIds();
        writer.write("Acceleration", particles.acceleration,
                     {.length = -1, .velocity = 2, .scaleFactor = -2});
        writer.write("Potential", particles.potential, {.velocity = 2, .scaleFactor = -1});
    }
}

/// ParaView wants x to vary fastest.
void writeDensity(const RootsGroup& file, const DensityMesh& mesh, const Ranks& ranks) {
    const auto [nx, ny, nz] = mesh.cells.as<std::size_t>();
    std::optional<hdf5::Dataset> dataset;
    if (file) {
        dataset.emplace(file->createGroup("Mesh").createDataset<float>("Density", {nz, ny, nx}));
        const Vec3d h = mesh.spacing;
        const Vec3d first = mesh.origin + h * 0.5;
        dataset->setAttribute("Origin", std::array{first.x, first.y, first.z});
        dataset->setAttribute("Spacing", std::array{h.x, h.y, h.z});
    }

    constexpr std::size_t planesAtOnce = 16;  // One cache line of each z row.
    const std::size_t ownRows = mesh.values.size() / nz;
    HostArray<float> planes(file ? planesAtOnce * ny * nx : 0);
    using Line = std::array<float, planesAtOnce>;
    HostArray<Line> lines(ownRows);
    for (std::size_t firstZ = 0; firstZ < nz; firstZ += planesAtOnce) {
        const std::size_t count = std::min(planesAtOnce, nz - firstZ);
        for (std::size_t row = 0; row < ownRows; ++row)
            std::copy_n(&mesh.values[row * nz + firstZ], count, lines[row].begin());
        std::size_t row = 0;
        ranks.streamToRoot<Line>(
            std::ssize(lines), [&](const IndexRange& block) { return &lines[block.first]; },
            [&, nx = nx, ny = ny](std::span<const Line> block) {
                for (const Line& line : block) {
                    for (std::size_t z = 0; z < count; ++z)
                        planes[(z * ny + row % ny) * nx + row / ny] = line[z];
                    ++row;
                }
            });
        if (dataset) dataset->writeRows(firstZ, count, planes.data());
    }
}

void writeOwnGroup(const hdf5::Group& file, const Snapshot& snapshot, const RunRecord* run) {
    const hdf5::Group own = file.createGroup("pmsim");
    own.setAttribute("FormatVersion", snapshotFormatVersion);
    if (snapshot.units)
        own.setAttribute("GravitationalConstant", snapshot.units->gravitationalConstant);
    if (const auto& softening = snapshot.softening) {
        softening->isUniform() ? own.setAttribute("Softening", softening->most())
                               : own.setAttribute("Softening", softening->length);
        if (softening->kernel == SofteningKernel::Spline)
            own.setAttribute("Spline", std::int32_t{1});
        if (snapshot.isFullResolution && snapshot.box)
            own.setAttribute("FullResolution", std::int32_t{1});
    }
    if (const auto& cosmology = snapshot.cosmology)
        own.setAttribute("DarkEnergy", std::array{cosmology->w0, cosmology->wa});
    for (std::size_t n = 0; n < snapshot.external.size(); ++n) {
        const ExternalPotential& potential = snapshot.external[n];
        const hdf5::Group group = own.createGroup(fmt::format("External{}", n));
        group.setAttribute("Type", potential.shape);
        group.setAttribute("Parameters", potential.parameters);
        group.setAttribute("Centre",
                           std::array{potential.centre.x, potential.centre.y, potential.centre.z});
        group.setAttribute("PartOfModel", std::int32_t{potential.partOfModel ? 1 : 0});
    }
    if (run == nullptr) return;
    own.setAttribute("Step", run->step);
    own.setAttribute("OffSchedule", std::int32_t{run->offSchedule ? 1 : 0});
    own.setAttribute("StartTime", run->startTime);
    own.setAttribute("StartEnergy", run->startEnergy);
    own.setAttribute("ExpansionWork", run->expansionWork);
    for (const auto& [name, values] : run->observers) own.setAttribute(name, values);
    const RunRecord::Mesh& mesh = run->mesh;
    own.setAttribute("Mesh", std::array{mesh.centre.x, mesh.centre.y, mesh.centre.z, mesh.box,
                                        mesh.lookedAt, mesh.crossingRate});
    own.writeText("Config", run->config)
        .setAttribute(Checksum::attributeName, Checksum().add(std::span(run->config)).value());
}

void writeAll(const std::filesystem::path& path, const Snapshot& snapshot, const RunRecord* run) {
    RootsGroup file;
    const auto massTable = gadget::massTableOf(snapshot);
    if (snapshot.ranks.isRoot())
        writeHeader(file.emplace(hdf5::Group::createFile(path)), snapshot, massTable);
    std::visit([&](const auto& particles) { writeParticles(file, snapshot, particles); },
               snapshot.particles);
    if (snapshot.density) writeDensity(file, *snapshot.density, snapshot.ranks);
    if (!file) return;
    writeOwnGroup(*file, snapshot, run);
    file->close();
}

void writeStaged(const std::filesystem::path& path, const Snapshot& snapshot,
                 const RunRecord* run) {
    std::optional<StagedFile> staged;
    if (snapshot.ranks.isRoot()) staged.emplace(path);
    writeAll(staged ? staged->path() : path, snapshot, run);
    if (staged) staged->commit();
}

}  // namespace

Notes writeHdf5(const std::filesystem::path& path, const Snapshot& snapshot) {
    writeAll(path, snapshot, nullptr);
    if (snapshot.units) return {};
    return {"The units are unknown, so viewers will guess them. Give --units to record them."};
}

void writeCheckpoint(const std::filesystem::path& path, const Snapshot& snapshot,
                     const RunRecord& run) {
    writeStaged(path, snapshot, &run);
}

void writeGrid(const std::filesystem::path& path, const Snapshot& snapshot) {
    writeStaged(path, snapshot, nullptr);
}

}  // namespace pmsim
