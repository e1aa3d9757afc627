#include "io/hdf5_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/hdf5.hpp"

namespace pmsim {
namespace {

/// The powers of the code units that make up a quantity's unit.
struct Dimension {
    double length = 0;
    double mass = 0;
    double velocity = 0;
};

void setUnit(const hdf5::Dataset& dataset, const Dimension& dimension, const Units& units) {
    dataset.setAttribute("length_scaling", dimension.length);
    dataset.setAttribute("mass_scaling", dimension.mass);
    dataset.setAttribute("velocity_scaling", dimension.velocity);
    dataset.setAttribute("a_scaling", 0.0);
    dataset.setAttribute("h_scaling", 0.0);
    dataset.setAttribute("to_cgs", std::pow(units.length, dimension.length) *
                                       std::pow(units.mass, dimension.mass) *
                                       std::pow(units.velocity, dimension.velocity));
}

void writeHeader(const hdf5::Group& file, const Snapshot& snapshot) {
    const Units& units = snapshot.units;
    const hdf5::Group header = file.createGroup("Header");
    header.setAttribute("NumPart_ThisFile", snapshot.countByType);
    header.setAttribute("NumPart_Total", snapshot.countByType);
    header.setAttribute("NumPart_Total_HighWord", std::array<std::uint32_t, particleTypeCount>{});
    header.setAttribute("MassTable", std::array<double, particleTypeCount>{});
    header.setAttribute("NumFilesPerSnapshot", std::int32_t{1});
    header.setAttribute("BoxSize", snapshot.box.value_or(0));
    header.setAttribute("Time", snapshot.time);
    header.setAttribute("Time_GYR", snapshot.time * units.time() / cgs::gigayear);
    header.setAttribute("Redshift", 0.0);
    header.setAttribute("Omega0", 0.0);
    header.setAttribute("OmegaLambda", 0.0);
    header.setAttribute("HubbleParam", 1.0);
    header.setAttribute("UnitLength_in_cm", units.length);
    header.setAttribute("UnitMass_in_g", units.mass);
    header.setAttribute("UnitVelocity_in_cm_per_s", units.velocity);
    header.setAttribute("Code", std::string("pmsim"));

    // This selects the viewers' AREPO readers, which take the units from the file.
    file.createGroup("Config").setAttribute("VORONOI", std::int32_t{0});
}

/// Writes the particles [first, first + count) as one type.
class TypeWriter {
public:
    TypeWriter(hdf5::Group group, std::size_t first, std::size_t count, const Units& units)
        : group_(std::move(group)), first_(first), count_(count), units_(units) {}

    /// An empty array is a field that was not asked for.
    template <class T>
    void write(const std::string& name, const HostArray<T>& values, const Dimension& dimension) {
        if (values.empty()) return;
        create<T>(name, {count_}, dimension).writeRows(0, count_, &values[first_]);
    }

    template <class T>
    void write(const std::string& name, const HostArray<Vec3<T>>& values,
               const Dimension& dimension) {
        if (values.empty()) return;
        create<T>(name, {count_, 3}, dimension).writeRows(0, count_, &values[first_].x);
    }

    void writeIds(const HostArray<std::uint64_t>& ids) {
        if (!ids.empty()) {
            write("ParticleIDs", ids, {});
            return;
        }
        const hdf5::Dataset dataset = create<std::uint64_t>("ParticleIDs", {count_}, {});
        HostArray<std::uint64_t> block(std::min<std::size_t>(count_, 1 << 16));
        for (std::size_t done = 0; done < count_; done += block.size()) {
            std::iota(block.begin(), block.end(), first_ + done + 1);
            dataset.writeRows(done, std::min(block.size(), count_ - done), block.data());
        }
    }

private:
    template <class T>
    hdf5::Dataset create(const std::string& name, const hdf5::Shape& shape,
                         const Dimension& dimension) {
        hdf5::Dataset dataset = group_.createDataset<T>(name, shape);
        setUnit(dataset, dimension, units_);
        return dataset;
    }

    hdf5::Group group_;
    std::size_t first_;
    std::size_t count_;
    Units units_;
};

template <class Real>
void writeParticles(const hdf5::Group& file, const Snapshot& snapshot,
                    const Particles<Real>& particles) {
    std::size_t first = 0;
    for (int type = 0; type < particleTypeCount; ++type) {
        const std::size_t count = snapshot.countByType[type];
        if (count == 0) continue;
        TypeWriter writer(file.createGroup(fmt::format("PartType{}", type)), first, count,
                          snapshot.units);
        writer.write("Coordinates", particles.position, {.length = 1});
        writer.write("Velocities", particles.velocity, {.velocity = 1});
        writer.write("Masses", particles.mass, {.mass = 1});
        writer.writeIds(snapshot.ids);
        writer.write("Acceleration", particles.acceleration, {.length = -1, .velocity = 2});
        writer.write("Potential", particles.potential, {.velocity = 2});
        first += count;
    }
}

/// ParaView wants x to vary fastest.
void writeDensity(const hdf5::Group& file, const DensityMesh& mesh) {
    const auto [nx, ny, nz] = mesh.cells.as<std::size_t>();
    const hdf5::Dataset dataset =
        file.createGroup("Mesh").createDataset<float>("Density", {nz, ny, nx});
    const Vec3d h = mesh.spacing;
    dataset.setAttribute("Origin", std::array{h.x / 2, h.y / 2, h.z / 2});
    dataset.setAttribute("Spacing", std::array{h.x, h.y, h.z});

    constexpr std::size_t planesAtOnce = 16;  // One cache line of each z row.
    HostArray<float> planes(planesAtOnce * ny * nx);
    for (std::size_t firstZ = 0; firstZ < nz; firstZ += planesAtOnce) {
        const std::size_t count = std::min(planesAtOnce, nz - firstZ);
        for (std::size_t y = 0; y < ny; ++y) {
            for (std::size_t x = 0; x < nx; ++x) {
                const float* row = &mesh.values[(x * ny + y) * nz + firstZ];
                for (std::size_t z = 0; z < count; ++z) planes[(z * ny + y) * nx + x] = row[z];
            }
        }
        dataset.writeRows(firstZ, count, planes.data());
    }
}

void writeOwnGroup(const hdf5::Group& file, const Snapshot& snapshot, const RunRecord* run) {
    const hdf5::Group own = file.createGroup("pmsim");
    own.setAttribute("FormatVersion", snapshotFormatVersion);
    own.setAttribute("GravitationalConstant", snapshot.units.gravitationalConstant);
    if (run == nullptr) return;
    own.setAttribute("Step", run->step);
    own.writeText("Config", run->config);
}

}  // namespace

void writeHdf5(const std::filesystem::path& path, const Snapshot& snapshot, const RunRecord* run) {
    hdf5::Group file = hdf5::Group::createFile(path);
    writeHeader(file, snapshot);
    std::visit([&](const auto& particles) { writeParticles(file, snapshot, particles); },
               snapshot.particles);
    if (snapshot.density) writeDensity(file, *snapshot.density);
    writeOwnGroup(file, snapshot, run);
    file.close();
}

}  // namespace pmsim
