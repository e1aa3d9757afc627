#include "run/mesh_keeper.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/patch_plan.hpp"
#include "analysis/structure.hpp"
#include "core/error.hpp"

namespace pmsim {
namespace {

constexpr int mostStepsBetweenLooks = 8;

/// As a share of the mesh. Twice this may pass between looks, and a fitted mesh has more room.
constexpr double mostTravel = 0.025;

/// What runs off a patch is still on its parent, so it may travel this many times as far.
constexpr double patchLeeway = 4;

double rateAcross(const Vec3d& sides, const Vec3d& velocity) {
    return std::max({std::abs(velocity.x) / sides.x, std::abs(velocity.y) / sides.y,
                     std::abs(velocity.z) / sides.z});
}

}  // namespace

MeshKeeper::MeshKeeper(const PmConfig& mesh, const State& state, const Settings::Gravity& settings,
                       std::int64_t particleCount)
    : mesh_(mesh),
      freedom_{.moves = !settings.centre,
               .grows = !settings.box,
               .tail = tailFor(mesh.nesting, particleCount)},
      particleCount_(particleCount),
      lookedAt_(state.lookedAt),
      crossingRate_(state.crossingRate) {}

void MeshKeeper::restore(PmConfig& mesh, const State& state) {
    mesh.centre = state.centre;
    mesh.box = state.box;
    mesh.nesting.patches = state.patches;
    if (!patchesFit(mesh)) {
        throw InputError(
            "The newest snapshot's /pmsim/Patches do not fit its mesh. Remove that snapshot to "
            "resume from the one before.");
    }
}

MeshKeeper::State MeshKeeper::state() const {
    return {mesh_.centre, mesh_.box, lookedAt_, crossingRate_, mesh_.nesting.patches};
}

void MeshKeeper::beforeStep(Stepper& stepper, const Timeline& timeline, Console& console) {
    if (!freedom_.moves && !freedom_.grows && !mesh_.isNested()) return;
    if (timeline.step() % mostStepsBetweenLooks != 0 &&
        (timeline.time() - lookedAt_) * crossingRate_ < 0.99 * mostTravel)
        return;

    stepper.measure();  // Else the velocities would depend on whether there has just been output.
    const Census census = stepper.census();
    const std::optional<PmConfig> moved = follow(census, mesh_, freedom_);
    PmConfig better = moved.value_or(mesh_);
    if (better.isNested()) {
        const PatchPlan plan = planPatches(
            census, better, better.box == mesh_.box ? mesh_.meshes() : std::vector<PmConfig>());
        better.nesting.patches = plan.patches;
        if (const std::string note = plan.shortfall(better.nesting);
            !note.empty() && notedShortfalls_.insert(note).second && timeline.step() > 0)
            console.print("note       At t = {:g}: {}", timeline.time(), note);
    } else if (better.box != mesh_.box) {
        console.print("note       At t = {:g} the mesh grows with the system, to cells of {:.3g}.",
                      timeline.time(), better.finestSpacing());
    }
    if (moved || better.nesting.patches != mesh_.nesting.patches) stepper.moveMesh(better);
    mesh_ = better;
    crossingRate_ = crossingRateOf(census);
    lookedAt_ = timeline.time();
}

/// How often the particles cross the mesh, or a clump as a whole crosses its finest patch.
double MeshKeeper::crossingRateOf(const Census& census) const {
    double rate =
        freedom_.moves || freedom_.grows
            ? rateAcross(mesh_.sides(), motionWithin(census, mesh_.centre, mesh_.box / 2).rms)
            : 0;
    const std::vector<PmConfig> meshes = mesh_.meshes();
    for (int n = 1; n < std::ssize(meshes); ++n) {
        if (std::ranges::count(mesh_.nesting.patches, n, &Patch::parent) > 0) continue;
        const Vec3d drift = motionWithin(census, meshes[n].centre, meshes[n].box / 2).mean;
        rate = std::max(rate, rateAcross(meshes[n].sides(), drift) / patchLeeway);
    }
    return rate;
}

double MeshKeeper::longestStep() const {
    return mostTravel / crossingRate_;
}

MeshKeeper::Outside MeshKeeper::countOutside(Stepper& stepper, const Timeline& timeline,
                                             Console& console) {
    const std::vector<double> sums = stepper.tally(tally::OutsideMesh{mesh_.geometry()});
    const double fraction = sums[1] / static_cast<double>(particleCount_);
    if (fraction >= nextNotedFraction_) {
        console.print(
            "note       At t = {:g}, {:.0f}% of the mass is outside the mesh, where it feels the "
            "rest but pulls on nothing. {}",
            timeline.time(), 100 * fraction,
            timeline.schedule().dt > longestStep() ? "The mesh cannot follow at this --dt."
                                                   : "A larger --box would hold it.");
        nextNotedFraction_ = 2 * fraction;
    }
    return {static_cast<std::int64_t>(sums[0]), fraction};
}

}  // namespace pmsim
