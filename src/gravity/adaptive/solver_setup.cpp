#include "gravity/adaptive/solver_setup.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace pmsim::adaptive {
namespace {

constexpr Lattice unitBox{{}, 1, static_cast<double>(std::int64_t{1} << maxDepth), true};

std::span<const float> softeningsOf(const Species& species) {
    return std::span(species.softening).first(species.count);
}

/// The deepest level whose cells are at least so wide; at least 0.
int deepestWithCells(double width, const Lattice& lattice) {
    const double halvings = std::floor(std::log2(lattice.cellOf(0) / width));
    return static_cast<int>(std::clamp<double>(halvings, 0, maxDepth - 1));
}

std::int64_t bytesOfNodes(std::int64_t blocks, std::int64_t gravitySlots) {
    return blocks * std::int64_t{sizeof(BlockMass)} +
           gravitySlots * std::int64_t{sizeof(BlockGravity)};
}

/// The outermost terms, and a spline's pairs, must reach well past the softening.
double sideFor(const Vec3d& extent, const SolverSetup& setup) {
    const double widest =
        std::max({extent.x, extent.y, extent.z, blockCells * setup.finestCell / 2,
                  2 * splineSupport * std::ranges::max(softeningsOf(setup.species))});
    return widest > 0 ? std::ldexp(2.0, std::ilogb(widest)) : 1;
}

/// The roots always have room.
std::int64_t roomForNodes(const SolverSetup& setup) {
    return std::max(setup.meshBytes, bytesOfNodes(setup.species.count, setup.species.count));
}

}  // namespace

/// The lattice is laid out from the bodies' own corner, so it goes with them wherever they move.
std::optional<Lattice> SolverSetup::latticeAround(const Bounds& bounds) const {
    if (!isFinite(bounds.low) || !isFinite(bounds.high)) return std::nullopt;
    if (periodic) return unitBox;
    // A fifth never comes to a whole number by doubling. So with this margin a flat system lies
    // along the nodes of no level, where errors would add up.
    const double margin = sideFor(bounds.high - bounds.low, *this) / (5 * 16);
    Vec3d origin = bounds.low - Vec3d{margin, margin, margin};
    for (int axis = 0; axis < 3 && anchor; ++axis)
        origin[axis] = (*anchor)[axis] + std::floor(bounds.low[axis] - (*anchor)[axis]);
    const double side = sideFor(bounds.high - origin, *this);
    const double stepsPerLength = std::ldexp(1 / side, maxDepth);
    for (int axis = 0; axis < 3; ++axis)
        origin[axis] = std::floor(origin[axis] * stepsPerLength) / stepsPerLength;
    return Lattice{origin, side, stepsPerLength, false};
}

Core SolverSetup::coreOf(const Lattice& lattice, const Bounds& bounds) const {
    const int level = refinementOn(lattice).sortedLevels - Core::levels;
    if (periodic || level <= 1 || level > Core::levels) return {};
    const Vec3<std::int64_t> steps = lattice.stepsTo(SplitPoint::of(bounds.first));
    const int finer = maxDepth - level;
    return {level, {steps.x >> finer, steps.y >> finer, steps.z >> finer}};
}

Refinement SolverSetup::refinementOn(const Lattice& lattice) const {
    const bool spline = species.kernel == SofteningKernel::Spline;
    Refinement refinement{static_cast<float>(directions * square(std::max(leafSize, 1.0))), {}, 0};
    for (int n = 0; n < species.count; ++n) {
        // A spline lives in the pairs alone, which must reach as far as it does.
        const double least = spline ? species.softening[n] * splineSupport / pairReach : 0;
        refinement.deepest[n] = deepestWithCells(std::max(least, finestCell), lattice);
    }
    // Two more levels put a leaf's bodies in the order of their cells, or split a crowded one.
    const double smooth = std::ranges::min(softeningsOf(species)) / Refinement::smoothAbove;
    const int lastWithPairs = std::min(std::ranges::max(refinement.deepest),
                                       spline ? maxDepth : deepestWithCells(smooth, lattice));
    refinement.sortedLevels = std::min(lastWithPairs + 3, maxDepth);
    return refinement;
}

/// A uniform box would be refined a level further anyway.
int SolverSetup::outermostLevelFor(std::int64_t bodies) const {
    if (!periodic) return 0;
    const Refinement refinement = refinementOn(unitBox);
    int level =
        std::max(deepestWithCells(1.5 / std::cbrt(static_cast<double>(bodies)), unitBox), 2);
    level = std::min({level, refinement.sortedLevels - 1,
                      std::ranges::min(std::span(refinement.deepest).first(species.count))});
    const auto blocksOn = [&](int which) { return std::int64_t{species.count} << 3 * which; };
    while (level > 0 &&
           bytesOfNodes(2 * blocksOn(level), blocksOn(level) + species.count) > roomForNodes(*this))
        --level;
    return level;
}

int SolverSetup::blockRoom() const {
    return static_cast<int>(roomForNodes(*this) / bytesOfNodes(1, 0));
}

bool SolverSetup::holds(const TreeSize& size) const {
    return bytesOfNodes(size.blocks, size.gravitySlots) <= roomForNodes(*this);
}

std::int64_t SolverSetup::groupRoom(std::int64_t bodies, int groupSize) const {
    return std::min(bodies, bodies / groupSize + std::int64_t{8} * blockRoom());
}

std::int64_t SolverSetup::scratchBytes(std::int64_t bodies) const {
    return std::max(sortBytes * bodies, roomForNodes(*this));
}

double SolverSetup::deviceBytes(std::int64_t bodies) const {
    // A device's own tables for the sort take under a byte a body, and its flags two ints a block.
    constexpr int smallestGroups = 32;
    constexpr double perBody = sizeof(PointMass<float>) + sizeof(LowPart) + sizeof(Gravity) + 1;
    constexpr double forRoots = 1 << 20;
    const auto perBlock =
        static_cast<double>(sizeof(Block) + sizeof(int) * (2 + directions * species.sources));
    // Gravity's four parts, each species' mass, and as much again as one for the FFT.
    const double cells = std::pow((blockCells << outermostLevelFor(bodies)) + 2, 3);
    return cells * sizeof(float) * (6 + species.sources) + perBody * static_cast<double>(bodies) +
           perBlock * blockRoom() + forRoots +
           static_cast<double>(scratchBytes(bodies) + std::int64_t{sizeof(TargetGroup)} *
                                                          groupRoom(bodies, smallestGroups));
}

std::array<float, maxSpecies> rootSelfDepths(const Species& species, const Lattice& lattice) {
    static const std::vector<OutermostTerm> terms = outermostTerms();
    const double cell = lattice.cellOf(0);
    std::array<float, maxSpecies> depths{};
    for (int n = 0; n < species.count; ++n) {
        const double softening =
            species.kernel == SofteningKernel::Plummer ? species.softening[n] / cell : 0;
        double depth = 0;
        for (const OutermostTerm& term : terms)
            depth += term.weight * std::exp(-term.rateSquared * square(softening));
        depths[n] = static_cast<float>(depth / cell);
    }
    return depths;
}

}  // namespace pmsim::adaptive
