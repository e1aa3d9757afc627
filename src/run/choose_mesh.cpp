#include "run/choose_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/mesh_fit.hpp"
#include "analysis/sample.hpp"
#include "cpu/census.hpp"
#include "run/choose_gravity.hpp"
#include "run/gravity_checks.hpp"
#include "run/input.hpp"
#include "stepper/pencil_convolution.hpp"

namespace pmsim {
namespace {

constexpr int smallestAutoMesh = 32;

Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot) {
    return Int3{1, 1, 1} *
           fftFriendlySize(std::max<double>(
               perSide * std::cbrt(static_cast<double>(snapshot.size())), smallestAutoMesh));
}

/// Of the most numerous type, if it is a cube. Gas, if any, lay on a second lattice like the first.
std::optional<int> latticeSideOf(const Snapshot& snapshot) {
    const auto most = static_cast<std::int64_t>(std::ranges::max(snapshot.countByType));
    for (const int lattices : {1, 2}) {
        const auto side =
            static_cast<int>(std::lround(std::cbrt(static_cast<double>(most) / lattices)));
        if (side >= minCellsPerSide && lattices * volume({side, side, side}) == most) return side;
    }
    return std::nullopt;
}

/// Only a mesh of one or two cells a particle is blind to their lattice. Any other beats against
/// it, which TSC damps, and a finer one feels single particles, which compensation would magnify.
void suitLattice(Settings::Gravity& gravity, ParticleFile& input, const Int3& cells) {
    const std::optional<int> side = latticeSideOf(input.snapshot);
    const double particles = side ? *side : std::cbrt(static_cast<double>(input.snapshot.size()));
    const int most = std::max({cells.x, cells.y, cells.z});
    const bool blind = side && (cells == Int3{1, 1, 1} * *side || cells == Int3{2, 2, 2} * *side);
    settle(gravity.assignment, blind ? Assignment::Cic : Assignment::Tsc);
    settle(gravity.green,
           side && most > 2 * particles ? GreenKind::Discrete : GreenKind::Compensated);
    if (blind || !side) return;
    input.notes.push_back(
        fmt::format("A mesh of {} feels the lattice of {}^3 particles, which spoils their early "
                    "growth. --mesh {} or {} does not.",
                    most, *side, 2 * *side, *side));
}

/// Many files of isolated systems have a box size that their own code never used.
void checkParticlesAreInside(ParticleFile& input, double box, bool boxIsCertain) {
    const auto& positions = std::get<Particles<float>>(input.snapshot.particles).position;
    const auto outside = std::ranges::count_if(positions, [&](const Vec3f& p) {
        return std::min({p.x, p.y, p.z}) < 0 || std::max({p.x, p.y, p.z}) > box;
    });
    refuseIf(
        !boxIsCertain && outside > std::ssize(positions) / 10,
        fmt::format("The input gives a box from 0 to {:g}, but {} particles lie outside it. Give "
                    "--boundary isolated, or --boundary periodic to wrap them.",
                    box, outside));
    if (outside == 0) return;
    input.notes.push_back(
        fmt::format("{} particles lie outside the box, and are wrapped into it.", outside));
}

Int3 automaticPeriodicMesh(const ParticleFile& input, double box) {
    const Snapshot& snapshot = input.snapshot;
    if (snapshot.cosmology) return twoCellsAParticle(snapshot);
    const Int3 cells = cellsForEachParticle(1, snapshot);
    if (input.classic || snapshot.size() == 1) return cells;
    const double radius = medianDistanceFrom(middleOf(snapshot), snapshot);
    refuseIf(radius < box / cells.x,
             fmt::format(
                 "Half the particles lie within {:.3g} of their centre, but the automatic mesh has "
                 "cells of {:.3g}. Give --boundary isolated, or a finer --mesh.",
                 radius, box / cells.x));
    return cells;
}

void choosePeriodic(PmConfig& config, Settings::Gravity& gravity, ParticleFile& input,
                    const Units& units, bool boxIsCertain) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(input.oblongBox && !gravity.box,
             "The input's periodic box is not a cube, which pmsim needs. Give --box, or --boundary "
             "isolated.");
    refuseIf(
        !snapshot.box && !gravity.box,
        "A periodic mesh needs a box, and the input has none. Give --box, or --boundary isolated.");
    refuseIf(gravity.softening && gravity.softening->value > 0,
             "Periodic mesh gravity is softened by its cells. Choose --mesh in place of "
             "--softening, or use --boundary isolated.");
    refuseIf(gravity.centre.has_value(),
             "A periodic box starts at the origin. Drop --centre, or use --boundary isolated.");

    config.box = toRunUnits(settle(gravity.box, {snapshot.box.value_or(0)}), Dimension::Length,
                            units, "gravity.box");
    refuseIf(snapshot.cosmology && snapshot.box != config.box,
             "A cosmological input's box fixes its density. Drop --box.");

    snapshot.box = config.box;
    snapshot.softening.reset();
    checkParticlesAreInside(input, config.box, boxIsCertain);
    if (!gravity.mesh) gravity.mesh = automaticPeriodicMesh(input, config.box);
    config.cells = *gravity.mesh;
    if (snapshot.cosmology) suitLattice(gravity, input, config.cells);
    config.green = settle(gravity.green, GreenKind::Discrete);
}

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
    refuseIf(coarsest < meanSide / 512,
             fmt::format("The particles spread over {:.3g}, but have structure on {:.3g}, which no "
                         "automatic mesh resolves. Give --box {:g} and leave the outskirts outside "
                         "it, truncate the halo, or use --method direct.",
                         longest, structure, roundedToTwoFigures(50 * structure)));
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
    const Region region = spread.toCover();
    Vec3d sides = region.sides;
    for (int axis = 0; axis < 3 && gravity.centre; ++axis)
        sides[axis] += 2 * std::abs(region.centre[axis] - config.centre[axis]);
    const double longest = std::max({sides.x, sides.y, sides.z});
    for (int axis = 0; axis < 3 && gravity.box; ++axis) {
        sides[axis] = sides[axis] == longest ? config.box : std::min(sides[axis], config.box);
    }
    return sides;
}

void checkIsolatedCells(const Int3& cells) {
    refuseIf(std::min({cells.x, cells.y, cells.z}) < minIsolatedCellsPerSide ||
                 std::max({cells.x, cells.y, cells.z}) > maxIsolatedCellsPerSide,
             fmt::format("An isolated mesh has from {} to {} cells a side. Change --mesh.",
                         minIsolatedCellsPerSide, maxIsolatedCellsPerSide));
}

void noteCoarseCells(const PmConfig& config, ParticleFile& input) {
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

void chooseIsolated(PmConfig& config, Settings::Gravity& gravity, ParticleFile& input,
                    const Units& units) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.green.has_value(),
             "An isolated mesh has the free-space Green's function. Drop --green.");
    snapshot.box.reset();
    config.softening = toRunUnits(settle(gravity.softening, {snapshot.softening.value_or(0)}),
                                  Dimension::Length, units, "gravity.softening");
    // The cells soften too, so 0 is no length for another run to take over.
    snapshot.softening = config.softening > 0 ? std::optional(config.softening) : std::nullopt;
    if (gravity.box) config.box = toRunUnits(*gravity.box, Dimension::Length, units, "gravity.box");
    if (gravity.centre)
        config.centre = toRunUnits(*gravity.centre, Dimension::Length, units, "gravity.centre");

    const Vec3d middle = middleOf(snapshot);
    const double radius = medianDistanceFrom(middle, snapshot);
    refuseIf(radius == 0 && !gravity.box,
             "Most particles are at one place, so no mesh can be fitted to them. Give --box.");
    const Spread spread(censusOf(snapshot), middle, radius > 0 ? radius : config.box);
    const Vec3d sides = sidesToCover(spread, gravity, config);
    if (!gravity.mesh) {
        gravity.mesh = input.classic ? cellsForEachParticle(1, snapshot)
                                     : automaticIsolatedMesh(snapshot, sides, config);
    }
    config.cells = *gravity.mesh;
    checkIsolatedCells(config.cells);
    if (!gravity.box) config.box = roundedToTwoFigures(boxFor(sides, config));
    if (!gravity.centre) config.centre = centreFor(censusOf(snapshot), spread, config);

    refuseIf(
        std::numeric_limits<float>::epsilon() * norm(config.centre) > 0.01 * config.finestSpacing(),
        "The system is so far from the origin that single precision cannot place it on its mesh. "
        "Move it "
        "nearer, or use --method direct.");
    noteCoarseCells(config, input);
}

}  // namespace

Int3 twoCellsAParticle(const Snapshot& snapshot) {
    const std::optional<int> side = latticeSideOf(snapshot);
    return side ? Int3{2, 2, 2} * *side : cellsForEachParticle(2, snapshot);
}

PmConfig chooseMesh(Settings::Gravity& gravity, ParticleFile& input, const Units& units) {
    refuseIf(gravity.precision == Precision::Double,
             "Mesh gravity is in single precision. For --precision double, use --method direct.");
    gravity.precision = Precision::Single;
    useSinglePrecision(input.snapshot);

    const bool boxIsCertain =
        input.classic || input.snapshot.cosmology || gravity.boundary || gravity.box;
    PmConfig config{
        .gravitationalConstant = units.gravitationalConstant,

        .gradientOrder = settle(gravity.gradientOrder, input.snapshot.cosmology ? 4 : 2),
        .kernel = kernelOf<PmKernel>(settle(gravity.kernel, PmKernel::Fused)),
        .blockSize = settle(gravity.blockSize, defaultBlockSize),
        .boundary = settle(gravity.boundary,
                           isPeriodic(gravity, input) ? Boundary::Periodic : Boundary::Isolated)};
    if (config.boundary == Boundary::Periodic) {
        choosePeriodic(config, gravity, input, units, boxIsCertain);
    } else {
        chooseIsolated(config, gravity, input, units);
    }
    config.assignment = settle(gravity.assignment, Assignment::Cic);
    return config;
}

}  // namespace pmsim
