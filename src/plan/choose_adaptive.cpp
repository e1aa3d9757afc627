#include <algorithm>
#include <cmath>

#include "input/input.hpp"
#include "plan/choose_gravity.hpp"

namespace pmsim {
namespace {

/// The usual choice of cosmological codes, as a share of the mean spacing.
constexpr double softeningInBox = 1.0 / 40;

bool needsSingleMesh(const Settings::Gravity& gravity) {
    return gravity.levels == 1 || (gravity.kernel && *gravity.kernel != Kernel(PmKernel::Fused));
}

}  // namespace

bool isAdaptive(const Settings::Gravity& gravity, const ParticleInput& input) {
    if (isPeriodic(gravity, input)) {
        if (needsSingleMesh(gravity)) return false;
        const SofteningRequest request = gravity.softening.value_or(SofteningRequest{});
        const Snapshot& snapshot = input.snapshot;
        const auto none = [] { return 0.0; };
        return request.isAboveZero() ||
               (snapshot.isFullResolution && chooseSoftening(gravity, snapshot, none).most() > 0);
    }
    if (gravity.levels == 1) {
        refuseIf(asksForLevels(gravity),
                 "A single mesh is refined nowhere. Drop --levels 1, or --refine-above and "
                 "gravity.patch_cells.");
    }
    refuseIf(needsSingleMesh(gravity) && asksForLevels(gravity),
             "The kernels pm0 to pm4 have a single mesh. Give --levels 1, or --kernel auto.");
    constexpr int fewestCellsToRefine = 24;
    const bool small = gravity.mesh && std::min({gravity.mesh->x, gravity.mesh->y,
                                                 gravity.mesh->z}) < fewestCellsToRefine;
    return asksForLevels(gravity) || !(needsSingleMesh(gravity) || small);
}

AdaptiveConfig adaptiveConfigOf(const Settings::Gravity& gravity, const PmConfig& outermost,
                                const Softening& softening, const Snapshot& snapshot) {
    refuseIf(!snapshot.ranks.alone(),
             "Adaptive meshes are not distributed. Run without MPI, or start a run with {}.",
             snapshot.box ? "--softening 0" : "--levels 1");
    refuseIf(outermost.kernel != PmKernel::Fused,
             "The kernels pm0 to pm4 have a single mesh. Give --kernel auto.");
    AdaptiveConfig config{outermost, softening, gravity.centre.has_value(), gravity.levels};
    config.suit(static_cast<std::int64_t>(snapshot.size()));
    if (gravity.refineAbove) {
        const double more = std::clamp(config.refineAbove / *gravity.refineAbove, 1.0, 8.0);
        config.mostCells = static_cast<std::int64_t>(more * static_cast<double>(config.mostCells));
        config.refineAbove = *gravity.refineAbove;
    }
    config.mostCells = gravity.patchCells.value_or(config.mostCells);
    return config;
}

AdaptiveConfig chooseAdaptive(const Settings::Gravity& gravity, ParticleInput& input,
                              const Device& device) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.green.has_value(),
             "Adaptive meshes have their own Green's function. Drop --green.");
    if (snapshot.lattice && snapshot.ranks.alone()) realiseLattice(device, snapshot);

    const bool periodic = isPeriodic(gravity, input);
    PmConfig outermost{.gravitationalConstant = snapshot.gravitationalConstant(),
                       .assignment = gravity.assignment.value_or(assignmentOf<Tsc>),
                       .boundary = periodic ? Boundary::Periodic : Boundary::Isolated};
    chooseKernel(outermost, gravity, {});
    if (periodic) {
        outermost.box = choosePeriodicBox(gravity, input);
        outermost.cells = gravity.mesh.value_or(
            snapshot.cosmology ? twoCellsAParticle(snapshot) : cellsForEachParticle(1, snapshot));
    } else {
        snapshot.box.reset();
    }
    // A single mesh's 0 is no length to take over.
    if (snapshot.softening && snapshot.softening->most() == 0) snapshot.softening.reset();
    const Softening softening = chooseSoftening(gravity, snapshot, [&] {
        if (!periodic) return softeningForSpacing(snapshot);
        return roundedToTwoFigures(softeningInBox * outermost.box /
                                   std::cbrt(static_cast<double>(snapshot.size())));
    });
    refuseIf(periodic && softening.most() > outermost.box / 10,
             "A softening of {:g} is over a tenth of the box. Check its unit.", softening.most());
    if (!periodic) placeOutermostMesh(outermost, gravity, snapshot, softening.most());
    const AdaptiveConfig config = adaptiveConfigOf(gravity, outermost, softening, snapshot);

    if (gravity.precision == RunPrecision::Single) {
        useSinglePrecision(snapshot);
    } else {
        snapshot.setPrecision(Precision::Double);
    }
    if (gravity.levels) {
        input.notes.emplace_back(
            "Below the last of --levels, pairs do the rest, which may be slow.");
    }
    if (periodic) wrapIntoBox(snapshot);
    refuseCoincident(softening, snapshot);
    snapshot.softening = softening;
    snapshot.isFullResolution = periodic;
    return config;
}

}  // namespace pmsim
