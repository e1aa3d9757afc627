
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/particles/host_stats.hpp"
#include "fft/pencil_convolution.hpp"
#include "input/input.hpp"
#include "observe/sample.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/mesh_fit.hpp"

namespace pmsim {
namespace {

constexpr int largestAutoMesh = 512;
constexpr int cellsOfOutermostMesh = 64;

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
             "single automatic mesh resolves. Use adaptive ones, with --levels auto and "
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
Vec3d sidesToCover(const Spread& spread, const Settings::Gravity& gravity, const PmConfig& config) {
    const Region region = spread.toCover(meshTail);
    Vec3d sides = region.sides;
    for (int axis = 0; axis < 3 && gravity.centre; ++axis)
        sides[axis] += 2 * std::abs(region.centre[axis] - config.centre[axis]);
    const double longest = std::max({sides.x, sides.y, sides.z});
    for (int axis = 0; axis < 3 && gravity.box; ++axis)
        sides[axis] = sides[axis] == longest ? config.box : std::min(sides[axis], config.box);
    return sides;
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

/// Sets the box and the centre that the settings give.
void takeGivenPlace(PmConfig& config, const Settings::Gravity& gravity) {
    if (gravity.box) config.box = gravity.box->value;
    if (const auto& at = gravity.centre) config.centre = {at->x.value, at->y.value, at->z.value};
}

/// A single mesh has one Plummer length. Where the input has several, it takes the least.
double softeningOfSingleMesh(const Settings::Gravity& gravity, const Snapshot& snapshot) {
    const Softening softening = chooseSoftening(gravity, snapshot, [] { return 0.0; });
    refuseIf(
        (gravity.softening && !softening.isUniform()) ||
            gravity.softeningKernel == SofteningKernel::Spline,
        "A single mesh has one Plummer softening. Give one length and no --softening-kernel, or "
        "use --levels auto and --kernel auto.");
    return softening.least();
}

}  // namespace

void placeOutermostMesh(PmConfig& config, const Settings::Gravity& gravity,
                        const Snapshot& snapshot, double softening) {
    config.cells = gravity.mesh.value_or(Int3{1, 1, 1} * cellsOfOutermostMesh);
    checkIsolatedCells(config.cells);
    takeGivenPlace(config, gravity);
    const Vec3d middle = middleOf(snapshot);
    const double radius = medianDistanceFrom(middle, snapshot);
    refuseIf(
        gravity.box && radius > 0 && std::abs(std::log10(config.box / radius)) > 8,
        "The box is {:g}, but half the particles lie within {:.3g}. Check its unit, or drop --box.",
        config.box, radius);
    if (gravity.box) return;
    config.box = softening > 0 ? cellsOfOutermostMesh * softening : 1;
    if (radius == 0) return;
    const Vec3d sides = sidesToCover(Spread(statsOf(snapshot), middle, radius), gravity, config);
    config.box = roundedToTwoFigures(boxFor(sides * 2.0, config));
}

void chooseIsolatedMesh(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.green.has_value(),
             "An isolated mesh has the free-space Green's function. Drop --green.");
    snapshot.box.reset();
    config.softening = softeningOfSingleMesh(gravity, snapshot);
    // The cells soften too, so 0 is no length for another run to take over.
    snapshot.softening =
        config.softening > 0 ? std::optional(Softening::of(config.softening)) : std::nullopt;
    takeGivenPlace(config, gravity);

    const Vec3d middle = middleOf(snapshot);
    const double radius = medianDistanceFrom(middle, snapshot);
    refuseIf(radius == 0 && !gravity.box,
             "Most particles are at one place, so no mesh can be fitted to them. Give --box.");
    const Spread spread(statsOf(snapshot), middle, radius > 0 ? radius : config.box);
    const Vec3d sides = sidesToCover(spread, gravity, config);
    config.cells = gravity.mesh.value_or(cellsForEachParticle(1, snapshot));
    if (!gravity.mesh && !input.classic)
        config.cells = automaticIsolatedMesh(snapshot, sides, config);
    checkIsolatedCells(config.cells);
    if (!gravity.box) config.box = roundedToTwoFigures(boxFor(sides, config));
    if (!gravity.centre) config.centre = centreFor(statsOf(snapshot), spread, config);

    refuseIf(
        std::numeric_limits<float>::epsilon() * norm(config.centre) > 0.01 * config.finestSpacing(),
        "The system is so far from the origin that single precision cannot place it on its mesh. "
        "Move it nearer, or use --levels auto.");
    noteCoarseCells(config, input);
}

bool leavesMeshOpen(const Settings::Gravity& gravity) {
    return !gravity.mesh && !gravity.box && !gravity.centre;
}

std::optional<Settings::Gravity> finerThan(Settings::Gravity gravity, const PmConfig& mesh) {
    const Vec3d wanted = mesh.cells.as<double>() * 1.5;
    gravity.mesh = {fftFriendlySize(wanted.x), fftFriendlySize(wanted.y),
                    fftFriendlySize(wanted.z)};
    return volume(*gravity.mesh) <= volume(Int3{1, 1, 1} * largestAutoMesh) ? std::optional(gravity)
                                                                            : std::nullopt;
}

}  // namespace pmsim
