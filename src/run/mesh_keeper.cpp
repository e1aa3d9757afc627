#include "run/mesh_keeper.hpp"

#include <algorithm>

#include "analysis/structure.hpp"

namespace pmsim {
namespace {

constexpr int mostStepsBetweenLooks = 8;

/// As a share of the mesh. Twice this may pass between looks, and a fitted mesh has more room.
constexpr double mostTravel = 0.025;

}  // namespace

MeshKeeper::MeshKeeper(const PmConfig& mesh, const State& state, const Settings::Gravity& settings,
                       std::int64_t particleCount)
    : mesh_(mesh),
      freedom_{.moves = !settings.centre, .grows = !settings.box},
      particleCount_(particleCount),
      lookedAt_(state[4]),
      crossingRate_(state[5]) {}

void MeshKeeper::restore(PmConfig& mesh, const State& state) {
    mesh.centre = {state[0], state[1], state[2]};
    mesh.box = state[3];
}

MeshKeeper::State MeshKeeper::state() const {
    return {mesh_.centre.x, mesh_.centre.y, mesh_.centre.z, mesh_.box, lookedAt_, crossingRate_};
}

void MeshKeeper::beforeStep(Stepper& stepper, const Timeline& timeline, Console& console) {
    if (!freedom_.moves && !freedom_.grows) return;
    if (timeline.step() % mostStepsBetweenLooks != 0 &&
        (timeline.time() - lookedAt_) * crossingRate_ < 0.99 * mostTravel)
        return;

    if (const std::optional<PmConfig> better = follow(stepper.census(), mesh_, freedom_)) {
        if (better->box != mesh_.box) {
            console.print(
                "note       At t = {:g} the mesh grows with the system, to cells of {:.3g}.",
                timeline.time(), better->finestSpacing());
        }
        mesh_ = *better;
        stepper.moveMesh(mesh_.centre, mesh_.box);
    } else {
        stepper
            .measure();  // Else the velocities would depend on whether there has just been output.
    }
    const Vec3d speed = rmsVelocity(stepper.census(), mesh_.centre, mesh_.box / 2);
    const Vec3d sides = mesh_.sides();
    crossingRate_ = std::max({speed.x / sides.x, speed.y / sides.y, speed.z / sides.z});
    lookedAt_ = timeline.time();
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
