
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fft/pencil_convolution.hpp"
#include "input/input.hpp"
#include "observe/sample.hpp"
#include "plan/choose_gravity.hpp"

namespace pmsim {
namespace {

constexpr int smallestAutoMesh = 32;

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
void suitLattice(PmConfig& config, ParticleInput& input) {
    const Int3& cells = config.cells;
    const std::optional<int> side = latticeSideOf(input.snapshot);
    const double particles = side ? *side : std::cbrt(static_cast<double>(input.snapshot.size()));
    const int most = std::max({cells.x, cells.y, cells.z});
    const bool blind = side && (cells == Int3{1, 1, 1} * *side || cells == Int3{2, 2, 2} * *side);
    config.assignment = blind ? assignmentOf<Cic> : assignmentOf<Tsc>;
    config.green = side && most > 2 * particles ? GreenKind::Discrete : GreenKind::Compensated;
    if (blind || !side) return;
    input.notes.push_back(
        fmt::format("A mesh of {} feels the lattice of {}^3 particles, which spoils their early "
                    "growth. --mesh {} or {} does not.",
                    most, *side, 2 * *side, *side));
}

/// Many files of isolated systems have a box size that their own code never used.
void checkParticlesAreInside(ParticleInput& input, double box, bool boxIsCertain) {
    const auto isOutside = [&](const auto& p) {
        return std::min({p.x, p.y, p.z}) < 0 || std::max({p.x, p.y, p.z}) > box;
    };
    const std::size_t outside = input.snapshot.ranks.sum(
        std::visit([&](const auto& set) { return std::ranges::count_if(set.position, isOutside); },
                   input.snapshot.particles));
    refuseIf(!boxIsCertain && outside > input.snapshot.size() / 10,
             "The input gives a box from 0 to {:g}, but {} particles lie outside it. Give "
             "--boundary isolated, or --boundary periodic to wrap them.",
             box, outside);
    if (outside == 0) return;
    input.notes.push_back(
        fmt::format("{} particles lie outside the box, and are wrapped into it.", outside));
}

Int3 automaticPeriodicMesh(const ParticleInput& input, double box) {
    const Snapshot& snapshot = input.snapshot;
    if (snapshot.cosmology) return twoCellsAParticle(snapshot);
    const Int3 cells = cellsForEachParticle(1, snapshot);
    if (input.classic || snapshot.size() == 1) return cells;
    const double radius = medianDistanceFrom(middleOf(snapshot), snapshot);
    refuseIf(radius < box / cells.x,
             "Half the particles lie within {:.3g} of their centre, but the automatic mesh has "
             "cells of {:.3g}. Give --boundary isolated, or a finer --mesh.",
             radius, box / cells.x);
    return cells;
}

void choosePeriodic(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(
        (gravity.softening && gravity.softening->isAboveZero()) || gravity.softeningKernel,
        "A single periodic mesh is softened by its cells. For full resolution, give --softening "
        "with --kernel auto and --levels auto; or drop --softening and --softening-kernel.");
    refuseIf(asksForLevels(gravity),
             "A periodic mesh has finer ones only at full resolution. Give --softening, or drop "
             "--levels and --refine-above.");
    config.box = choosePeriodicBox(gravity, input);
    snapshot.softening.reset();
    snapshot.isFullResolution = false;
    config.cells = gravity.mesh ? *gravity.mesh : automaticPeriodicMesh(input, config.box);
    if (snapshot.cosmology) suitLattice(config, input);
    config.green = gravity.green.value_or(config.green);
    config.assignment = gravity.assignment.value_or(config.assignment);
}

}  // namespace

double choosePeriodicBox(const Settings::Gravity& gravity, ParticleInput& input) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(!input.oblongBox.empty() && !gravity.box,
             "The input's {} says that its periodic box is not a cube, which pmsim needs. "
             "Give --box, or --boundary isolated.",
             input.oblongBox);
    refuseIf(
        !snapshot.box && !gravity.box,
        "A periodic mesh needs a box, and the input has none. Give --box, or --boundary isolated.");
    refuseIf(gravity.centre.has_value(),
             "A periodic box starts at the origin. Drop --centre, or use --boundary isolated.");

    const double box = gravity.box ? gravity.box->value : snapshot.box.value();
    refuseIf(snapshot.cosmology && snapshot.box != box,
             "A cosmological input's box fixes its density. Drop --box.");
    snapshot.box = box;
    checkParticlesAreInside(input, box,
                            input.classic || snapshot.cosmology || gravity.boundary || gravity.box);
    return box;
}

Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot) {
    return Int3{1, 1, 1} *
           fftFriendlySize(std::max<double>(
               perSide * std::cbrt(static_cast<double>(snapshot.size())), smallestAutoMesh));
}

Int3 twoCellsAParticle(const Snapshot& snapshot) {
    const std::optional<int> side = latticeSideOf(snapshot);
    return side ? Int3{2, 2, 2} * *side : cellsForEachParticle(2, snapshot);
}

void chooseKernel(PmConfig& config, const Settings::Gravity& gravity, const Ranks& ranks) {
    config.kernel = kernelOf<PmKernel>(gravity.kernel.value_or(PmKernel::Fused));
    config.blockSize = gravity.blockSize.value_or(defaultBlockSize);
    refuseIf(!ranks.alone() && config.kernel != PmKernel::Fused,
             "The kernels pm0 to pm4 are not distributed. Give --kernel auto, or run without MPI.");
}

PmConfig chooseMesh(const Settings::Gravity& gravity, ParticleInput& input, const Device& device) {
    refuseIf(gravity.precision == RunPrecision::Mixed,
             "A single mesh has its particles in single precision. Drop --precision.");
    useSinglePrecision(input.snapshot);

    const bool periodic = isPeriodic(gravity, input);
    PmConfig config{
        .gravitationalConstant = input.snapshot.gravitationalConstant(),
        .assignment = gravity.assignment.value_or(assignmentOf<Cic>),
        .gradientOrder = gravity.gradientOrder.value_or(input.snapshot.cosmology ? 4 : 2),
        .boundary = periodic ? Boundary::Periodic : Boundary::Isolated};
    chooseKernel(config, gravity, device.ranks);
    if (periodic) {
        choosePeriodic(config, gravity, input);
    } else {
        chooseIsolatedMesh(config, gravity, input);
    }
    return config;
}

}  // namespace pmsim
