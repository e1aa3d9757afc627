#include "io/xdmf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pmsim {
namespace {

struct DataItem {
    std::string path;
    std::string dimensions;
    std::string_view numberType = "Float";
    std::size_t precision;
};

std::string xml(const DataItem& item) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="{}" Precision="{}" Dimensions="{}">{}</DataItem>)",
        item.numberType, item.precision, item.dimensions, item.path);
}

std::string attribute(std::string_view name, std::string_view kind, const DataItem& item) {
    return fmt::format(
        "   <Attribute Name=\"{}\" Center=\"Node\" AttributeType=\"{}\">\n    {}\n   "
        "</Attribute>\n",
        name, kind, xml(item));
}

template <class Real>
std::string particleGrid(const Particles<Real>& particles, int type, std::uint64_t count,
                         std::string_view fileName) {
    const auto scalars = [&](std::string_view name) {
        return DataItem{.path = fmt::format("{}:/PartType{}/{}", fileName, type, name),
                        .dimensions = std::to_string(count),
                        .precision = sizeof(Real)};
    };
    const auto vectors = [&](std::string_view name) {
        DataItem item = scalars(name);
        item.dimensions += " 3";
        return item;
    };
    DataItem ids = scalars("ParticleIDs");
    ids.numberType = "Int";  // ParaView clips UInt to 32 bits.
    ids.precision = sizeof(std::uint64_t);

    std::string grid = fmt::format(R"(  <Grid Name="PartType{}" GridType="Uniform">
   <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
   <Geometry GeometryType="XYZ">
    {}
   </Geometry>
)",
                                   type, count, xml(vectors("Coordinates")));
    grid += attribute("Velocities", "Vector", vectors("Velocities"));
    grid += attribute("Masses", "Scalar", scalars("Masses"));
    grid += attribute("ParticleIDs", "Scalar", ids);
    if (!particles.acceleration.empty())
        grid += attribute("Acceleration", "Vector", vectors("Acceleration"));
    if (!particles.potential.empty())
        grid += attribute("Potential", "Scalar", scalars("Potential"));
    return grid + "  </Grid>\n";
}

/// XDMF lists a mesh's axes in the order z, y, x.
std::string meshGrid(const DensityMesh& mesh, std::string_view fileName) {
    const auto triple = [](const auto& v) { return fmt::format("{} {} {}", v.z, v.y, v.x); };
    const DataItem density{.path = fmt::format("{}:/Mesh/Density", fileName),
                           .dimensions = triple(mesh.cells),
                           .precision = sizeof(float)};
    return fmt::format(R"(  <Grid Name="Mesh" GridType="Uniform">
   <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
   <Geometry GeometryType="ORIGIN_DXDYDZ">
    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
   </Geometry>
{}  </Grid>
)",
                       density.dimensions, triple(mesh.origin + mesh.spacing * 0.5),
                       triple(mesh.spacing), attribute("Density", "Scalar", density));
}

}  // namespace

std::string xdmfGrid(const Snapshot& snapshot, std::string_view fileName, double time) {
    std::string grid = fmt::format(
        R"( <Grid Name="snapshot" GridType="Collection" CollectionType="Spatial">
  <Time Value="{}"/>
)",
        time);
    for (int type = 0; type < particleTypeCount; ++type) {
        const std::uint64_t count = snapshot.countByType[type];
        if (count == 0) continue;
        grid +=
            std::visit([&](const auto& set) { return particleGrid(set, type, count, fileName); },
                       snapshot.particles);
    }
    if (snapshot.density) grid += meshGrid(*snapshot.density, fileName);
    return grid + " </Grid>\n";
}

std::string xdmfDocument(std::span<const std::string> grids) {
    return fmt::format(R"(<?xml version="1.0"?>
<Xdmf Version="2.0"><Domain>
<Grid Name="run" GridType="Collection" CollectionType="Temporal">
{}</Grid>
</Domain></Xdmf>
)",
                       fmt::join(grids, ""));
}

}  // namespace pmsim
