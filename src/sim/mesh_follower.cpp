#include "sim/mesh_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "observe/structure.hpp"
#include "plan/patch_plan.hpp"

namespace pmsim {
namespace {

constexpr int mostStepsBetweenLooks = 8;

/// As a share of the mesh. Twice this may pass between looks, and a fitted mesh has more room.
constexpr double mostTravel = 0.025;

/// What runs off a patch is still on its parent, so it may travel this many times as far.
constexpr double patchTravelFactor = 4;

double rateAcross(const Vec3d& sides, const Vec3d& velocity) {
    return std::max({std::abs(velocity.x) / sides.x, std::abs(velocity.y) / sides.y,
                     std::abs(velocity.z) / sides.z});
}

}  // namespace

MeshFollower::MeshFollower(const Plan& plan, const RunRecord::Mesh& state, NoteSink onNote)
    : mesh_(std::get<PmConfig>(plan.gravity)),
      freedom_(plan.meshFreedom),
      lookedAt_(state.lookedAt),
      crossingRate_(state.crossingRate),
      onNote_(onNote ? std::move(onNote) : [](const std::string&) {}) {}

RunRecord::Mesh MeshFollower::state() const {
    return {mesh_.centre, mesh_.box, lookedAt_, crossingRate_, mesh_.nesting.patches};
}

void MeshFollower::beforeStep(const Dynamics& dynamics, const Timeline& timeline) {
    if (!freedom_.moves && !freedom_.grows && !mesh_.isNested()) return;
    if (timeline.step() % mostStepsBetweenLooks != 0 &&
        (timeline.time() - lookedAt_) * crossingRate_ < 0.99 * mostTravel)
        return;

    const ParticleStats stats = dynamics.integrator->particles().stats();
    const std::optional<PmConfig> moved = follow(stats, mesh_, freedom_);
    PmConfig better = moved.value_or(mesh_);
    if (better.isNested()) {
        const PatchPlan plan = planPatches(
            stats, better, better.box == mesh_.box ? mesh_.meshes() : std::vector<PmConfig>());
        better.nesting.patches = plan.patches;
        if (const std::string note = plan.shortfall(better.nesting);
            !note.empty() && notedShortfalls_.insert(note).second && timeline.step() > 0)
            onNote_(fmt::format("At t = {:g}: {}", timeline.time(), note));
    } else if (better.box != mesh_.box) {
        onNote_(fmt::format("At t = {:g} the mesh grows with the system, to cells of {:.3g}.",
                            timeline.time(), better.finestSpacing()));
    }
    if (moved || better.nesting.patches != mesh_.nesting.patches)
        dynamics.isolatedMesh->moveTo(better);
    mesh_ = better;
    crossingRate_ = crossingRateOf(stats);
    lookedAt_ = timeline.time();
}

/// How often the particles cross the mesh, or a clump as a whole crosses its finest patch.
double MeshFollower::crossingRateOf(const ParticleStats& stats) const {
    double rate =
        freedom_.moves || freedom_.grows
            ? rateAcross(mesh_.sides(), motionWithin(stats, mesh_.centre, mesh_.box / 2).rms)
            : 0;
    const std::vector<PmConfig> meshes = mesh_.meshes();
    for (int n = 1; n < std::ssize(meshes); ++n) {
        if (std::ranges::count(mesh_.nesting.patches, n, &Patch::parent) > 0) continue;
        const Vec3d drift = motionWithin(stats, meshes[n].centre, meshes[n].box / 2).mean;
        rate = std::max(rate, rateAcross(meshes[n].sides(), drift) / patchTravelFactor);
    }
    return rate;
}

double MeshFollower::longestStep() const {
    return mostTravel / crossingRate_;
}

}  // namespace pmsim
