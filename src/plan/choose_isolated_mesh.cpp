
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/particles/host_stats.hpp"
#include "fft/pencil_convolution.hpp"
#include "input/input.hpp"
#include "observe/sample.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/memory_needs.hpp"
#include "plan/mesh_fit.hpp"
#include "plan/patch_plan.hpp"

namespace pmsim {
namespace {

constexpr int largestAutoMesh = 512;
constexpr int cellsAroundPatches = 64;

/// With fewer cells to it, the finest structure is lost altogether.
constexpr double fewestCellsToStructure = 2.5;

/// Six cells to the system's finest structure, and one to the softening and to a disc's scale
/// height, within 256^3 cells. More are taken only to keep that structure from being lost
/// altogether.
Int3 automaticIsolatedMesh(const Snapshot& snapshot, Vec3d sides, const PmConfig& config) {
    const double longest = std::max({sides.x, sides.y, sides.z});
    // A flat system may thicken or tilt.
    for (int axis = 0; axis < 3; ++axis) sides[axis] = std::max(sides[axis], longest / 4);
    const double meanSide = std::cbrt(sides.x * sides.y * sides.z);
    const double structure = structureLength(snapshot);
    const double coarsest = structure / fewestCellsToStructure;
    refuseIf(coarsest < meanSide / largestAutoMesh,
             "The particles spread over {:.3g}, but have structure on {:.3g}, which no "
             "single automatic mesh resolves. Use nested ones, with --levels auto and "
             "--kernel auto and without MPI; or give --box {:g}, outside which nothing will pull.",
             longest, structure, roundedToTwoFigures(50 * structure));
    double cell = std::min({structure / 6, meanSide / 64, discScaleHeight(snapshot)});
    if (config.softening > 0) cell = std::min(cell, config.softening);
    cell = std::min(std::max(cell, meanSide / 256), coarsest);

    Int3 cells{};
    for (int axis = 0; axis < 3; ++axis) {
        // Sides that are nearly equal are only so by chance.
        cells[axis] = fftFriendlySize((sides[axis] > 0.8 * longest ? longest : sides[axis]) / cell);
    }
    return cells;
}

/// The sides of the region to cover, or of the user's box, about the user's centre if given.
Vec3d sidesToCover(const Spread& spread, const Settings::Gravity& gravity, const PmConfig& config,
                   double tail) {
    const Region region = spread.toCover(tail);
    Vec3d sides = region.sides;
    for (int axis = 0; axis < 3 && gravity.centre; ++axis)
        sides[axis] += 2 * std::abs(region.centre[axis] - config.centre[axis]);
    const double longest = std::max({sides.x, sides.y, sides.z});
    for (int axis = 0; axis < 3 && gravity.box; ++axis)
        sides[axis] = sides[axis] == longest ? config.box : std::min(sides[axis], config.box);
    return sides;
}

/// Widens a `box` so that halving its cells ends just under the softening. Much finer ones would
/// cost more and gain little.
double halvingToSoftening(double box, PmConfig config) {
    if (config.nesting.mostLevels < maxLevels || config.softening == 0) return box;
    config.box = box;
    const double halvings = std::log2(config.finestSpacing() / (0.85 * config.softening));
    return halvings > 0 ? box * std::exp2(std::ceil(halvings) - halvings) : box;
}

void checkIsolatedCells(const Int3& cells) {
    refuseIf(std::min({cells.x, cells.y, cells.z}) < minIsolatedCellsPerSide ||
                 std::max({cells.x, cells.y, cells.z}) > maxIsolatedCellsPerSide,
             "An isolated mesh has from {} to {} cells a side. Change --mesh.",
             minIsolatedCellsPerSide, maxIsolatedCellsPerSide);
}

void noteCoarseCells(const PmConfig& config, ParticleInput& input) {
    const double cell = config.finestSpacing();
    const auto note = [&](std::string_view what, double length) {
        input.notes.push_back(
            fmt::format("Cells of {:.3g} are too coarse for {} of {:.3g}. A smaller --box or a "
                        "finer --mesh would resolve it.",
                        cell, what, length));
    };
    if (const double structure = structureLength(input.snapshot);
        cell > structure / fewestCellsToStructure) {
        note("the system, which will swell: it has structure on a scale", structure);
    } else if (const double height = discScaleHeight(input.snapshot); cell > 1.1 * height) {
        note("the disc, which will thicken from its scale height", height);
    } else if (config.softening > 0 && cell > 2 * config.softening) {
        note("the softening", config.softening);
    }
}

/// The force error that unresolved neighbours leave falls as N^(-1/3), so more particles can do
/// with more in a cell. The patches may grow to hold a halo and a hundred satellites.
void chooseNesting(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input,
                   const Device& device) {
    const Snapshot& snapshot = input.snapshot;
    const auto count = static_cast<std::int64_t>(snapshot.size());
    Nesting& nesting = config.nesting;
    nesting.refineAbove = gravity.refineAbove.value_or(
        roundedToTwoFigures(std::cbrt(static_cast<double>(count)) / 50));
    const double wanted = std::max(64 * static_cast<double>(count) / nesting.refineAbove, 0x1p27);
    nesting.mostCells = gravity.patchCells.value_or(
        mostPatchCells(device, config, ParticleLoad::of(snapshot), wanted));
    const PatchPlan plan = planPatches(statsOf(snapshot), config);
    nesting.patches = plan.patches;
    if (const std::string note = plan.shortfall(nesting); !note.empty())
        input.notes.push_back(note);
}

}  // namespace

bool isNested(const Settings::Gravity& gravity) {
    const bool variant = gravity.kernel && *gravity.kernel != Kernel(PmKernel::Fused);
    const bool small = gravity.mesh && std::min({gravity.mesh->x, gravity.mesh->y,
                                                 gravity.mesh->z}) < minCellsToNest;
    if (gravity.levels == 1) {
        refuseIf(asksForNesting(gravity),
                 "A single mesh is refined nowhere. Drop --levels 1, or --refine-above and "
                 "gravity.patch_cells.");
        return false;
    }
    if (!asksForNesting(gravity)) return !variant && !small;
    refuseIf(variant,
             "The kernels pm0 to pm4 have a single mesh. Give --levels 1, or --kernel auto.");
    refuseIf(small,
             "A mesh needs {} cells a side to hold finer ones. Change --mesh, or give --levels 1.",
             minCellsToNest);
    return true;
}

void chooseIsolatedMesh(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input,
                        const Device& device) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.green.has_value(),
             "An isolated mesh has the free-space Green's function. Drop --green.");
    snapshot.box.reset();
    const bool nested = isNested(gravity);
    config.softening =
        gravity.softening ? gravity.softening->value : snapshot.softening.value_or(0);
    if (nested && !gravity.softening && config.softening == 0)
        config.softening = softeningForSpacing(snapshot);
    // The cells soften too, so 0 is no length for another run to take over.
    snapshot.softening = config.softening > 0 ? std::optional(config.softening) : std::nullopt;
    if (gravity.box) config.box = gravity.box->value;
    if (const auto& at = gravity.centre) config.centre = {at->x.value, at->y.value, at->z.value};

    const Vec3d middle = middleOf(snapshot);
    const double radius = medianDistanceFrom(middle, snapshot);
    refuseIf(radius == 0 && !gravity.box,
             "Most particles are at one place, so no mesh can be fitted to them. Give --box.");
    const Spread spread(statsOf(snapshot), middle, radius > 0 ? radius : config.box);
    if (nested) config.nesting.mostLevels = gravity.levels.value_or(maxLevels);
    const double tail = tailFor(config.nesting, snapshot.size());
    // Around nested meshes, room costs next to nothing.
    const Vec3d sides = sidesToCover(spread, gravity, config, tail) * (nested ? 2.0 : 1.0);
    config.cells = gravity.mesh.value_or(nested ? Int3{1, 1, 1} * cellsAroundPatches
                                                : cellsForEachParticle(1, snapshot));
    if (!gravity.mesh && !nested && !input.classic)
        config.cells = automaticIsolatedMesh(snapshot, sides, config);
    checkIsolatedCells(config.cells);
    if (!gravity.box)
        config.box = roundedToTwoFigures(halvingToSoftening(boxFor(sides, config), config));
    if (!gravity.centre) config.centre = centreFor(statsOf(snapshot), spread, config, tail);

    refuseIf(
        std::numeric_limits<float>::epsilon() * norm(config.centre) > 0.01 * config.finestSpacing(),
        "The system is so far from the origin that single precision cannot place it on its mesh. "
        "Move it nearer, or use --method direct.");
    if (nested) {
        chooseNesting(config, gravity, input, device);
    } else {
        noteCoarseCells(config, input);
    }
}

bool leavesMeshOpen(const Settings::Gravity& gravity) {
    return !gravity.mesh && !gravity.box && !gravity.centre && !asksForNesting(gravity);
}

std::optional<Settings::Gravity> finerThan(Settings::Gravity gravity, const PmConfig& mesh) {
    if (mesh.isNested()) {
        gravity.refineAbove = mesh.nesting.refineAbove / 4;
        gravity.patchCells.reset();
        // Without softening, refining about single particles would never end.
        return gravity.refineAbove >= (mesh.softening > 0 ? 1e-4 : 0.03) ? std::optional(gravity)
                                                                         : std::nullopt;
    }
    const Vec3d wanted = mesh.cells.as<double>() * 1.5;
    gravity.mesh = {fftFriendlySize(wanted.x), fftFriendlySize(wanted.y),
                    fftFriendlySize(wanted.z)};
    return volume(*gravity.mesh) <= volume(Int3{1, 1, 1} * largestAutoMesh) ? std::optional(gravity)
                                                                            : std::nullopt;
}

}  // namespace pmsim
