#include "plan/mesh_fit.hpp"

#include <algorithm>
#include <limits>

#include "cpu/particles/host_stats.hpp"
#include "observe/sample.hpp"

namespace pmsim {
namespace {

/// The widest spread that the mesh holds with a little room.
Region widestHeld(const ParticleStats& stats, const Spread& spread, const PmConfig& mesh) {
    for (const double tail : {meshTail, 0.005, 0.015, 0.05, 0.15, 0.3}) {
        const Region region = spread.without(tail);
        if (boxFor(region.sides, mesh) <= 0.9 * mesh.box) return region;
    }
    return {findCentre(stats, 0), mesh.sides() * 0.85};
}

bool nearsAFace(const Region& region, const PmConfig& mesh) {
    const Vec3d d = region.centre - mesh.centre;
    return boxFor(region.sides + Vec3d{std::abs(d.x), std::abs(d.y), std::abs(d.z)} * 2.0, mesh) >
           0.95 * mesh.box;
}

double grownBox(const Spread& spread, const PmConfig& mesh) {
    if (boxFor(spread.without(0.01).sides, mesh) <= mesh.box) return mesh.box;
    // The middle 60% of the mass is to keep a sixteenth of the mesh.
    const double coarsest = 16 * boxFor(spread.without(0.2).sides, mesh);
    const double wanted = std::min(boxFor(spread.toCover(meshTail).sides, mesh), coarsest);
    return wanted > 1.1 * mesh.box ? wanted : mesh.box;
}

double structureLengthOf(const std::vector<Vec3d>& points) {
    std::vector<double> radii;
    std::vector<double> distances(points.size());
    for (const std::size_t i : sampleIndices(points.size(), 101)) {
        std::ranges::transform(points, distances.begin(),
                               [&](const Vec3d& p) { return norm(p - points[i]); });
        radii.push_back(
            quantile(distances, std::max(0.05, 1.5 / static_cast<double>(points.size()))));
    }
    return quantile(radii, 0.5);
}

}  // namespace

double boxFor(const Vec3d& sides, const PmConfig& mesh) {
    const Int3 cells = mesh.innerCells();
    return std::max({sides.x / cells.x, sides.y / cells.y, sides.z / cells.z}) *
           std::max({cells.x, cells.y, cells.z});
}

Vec3d centreFor(const ParticleStats& stats, const Spread& spread, const PmConfig& mesh) {
    return widestHeld(stats, spread, mesh).centre;
}

std::optional<PmConfig> follow(const ParticleStats& stats, const PmConfig& mesh,
                               MeshFreedom freedom) {
    const Spread spread(stats, mesh.centre, mesh.box);
    PmConfig moved = mesh;
    if (freedom.grows) moved.box = grownBox(spread, mesh);
    if (const Region held = widestHeld(stats, spread, moved);
        freedom.moves && nearsAFace(held, moved)) {
        const double cell = moved.finestSpacing();
        for (int axis = 0; axis < 3; ++axis)
            moved.centre[axis] += cell * std::round((held.centre[axis] - mesh.centre[axis]) / cell);
    }
    return moved.box != mesh.box || moved.centre != mesh.centre ? std::optional(moved)
                                                                : std::nullopt;
}

double structureLength(const Snapshot& snapshot) {
    double shortest = std::numeric_limits<double>::infinity();
    for (int type = 0; type < particleTypeCount; ++type) {
        const std::uint64_t count = snapshot.countByType[type];
        if (count == 0 || count < snapshot.size() / 100) continue;
        shortest = std::min(shortest, structureLengthOf(samplePositionsOf(type, snapshot, 2000)));
    }
    return shortest;
}

double discScaleHeight(const Snapshot& snapshot) {
    if (snapshot.countByType[discType] < 100) return std::numeric_limits<double>::infinity();
    const Structure disc = Structure::of(statsOf(snapshot), 0, discOf(snapshot));
    std::vector<double> heights;
    for (const Vec3d& position : samplePositionsOf(discType, snapshot, 2000)) {
        const Vec3d offset = position - disc.centre;
        if (norm(offset) <= disc.discRadius) heights.push_back(std::abs(dot(offset, disc.plane.z)));
    }
    return heights.empty() ? std::numeric_limits<double>::infinity()
                           : quantile(heights, 0.5) / std::atanh(0.5);
}

}  // namespace pmsim
