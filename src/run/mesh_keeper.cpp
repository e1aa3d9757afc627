#include "run/mesh_keeper.hpp"

namespace pmsim {

MeshKeeper::MeshKeeper(const PmConfig& mesh, const Settings::Gravity& settings,
                       std::int64_t particleCount)
    : mesh_(mesh),
      freedom_{.moves = !settings.centre, .grows = !settings.box},
      particleCount_(particleCount) {}

void MeshKeeper::beforeStep(Stepper& stepper, const Timeline& timeline, Console& console) {
    constexpr int stepsBetweenLooks = 8;
    if (timeline.step() % stepsBetweenLooks != 0 || (!freedom_.moves && !freedom_.grows)) return;
    const std::optional<PmConfig> better = follow(stepper.census(), mesh_, freedom_);
    if (!better) return;
    if (better->box != mesh_.box) {
        console.print("note       At t = {:g} the mesh grows with the system, to cells of {:.3g}.",
                      timeline.time(), better->finestSpacing());
    }
    mesh_ = *better;
    stepper.moveMesh(mesh_.centre, mesh_.box);
}

MeshKeeper::Outside MeshKeeper::countOutside(Stepper& stepper, const Timeline& timeline,
                                             Console& console) {
    const std::vector<double> sums = stepper.tally(tally::OutsideMesh{mesh_.geometry()});
    const double fraction = sums[1] / static_cast<double>(particleCount_);
    if (fraction >= nextNotedFraction_) {
        console.print(
            "note       At t = {:g}, {:.0f}% of the mass is outside the mesh, where it feels the "
            "rest but pulls on nothing. A larger --box would hold it.",
            timeline.time(), 100 * fraction);
        nextNotedFraction_ = 2 * fraction;
    }
    return {static_cast<std::int64_t>(sums[0]), fraction};
}

}  // namespace pmsim
