#include "gravity/adaptive/adaptive_config.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace pmsim {
namespace {

constexpr double cellsInOctant =
    adaptive::octantCells * adaptive::octantCells * adaptive::octantCells;

/// For the chains of blocks that lead down to a few small clumps.
constexpr std::int64_t bytesForFew = 4 << 20;

/// For each type, whether it has bodies with mass on the meshes, and whether without.
auto kindsIn(const Snapshot& start, const adaptive::HeavyBodies& heavy) {
    std::array<std::array<bool, 2>, particleTypeCount> occurs{};
    std::visit(
        [&](const auto& particles) {
            for (int type = 0; type < particleTypeCount; ++type) {
                const IndexRange range = start.ofType(type);
                for (std::int64_t i = range.first; i < range.end(); ++i)
                    occurs[type][particles.mass[i] > 0 && !heavy.has(i) ? 0 : 1] = true;
            }
        },
        start.particles);
    return occurs;
}

}  // namespace

/// The time is least, and flat, from about 70 to 120 bodies a leaf. A galaxy's blocks then fit in
/// the memory that its sort needs anyway, and those of a box or of several species take more.
void AdaptiveConfig::suit(std::int64_t particleCount) {
    refineAbove = (isPeriodic() ? 1.6 : 1.3) + (softening.isUniform() ? 0 : 0.125);
    const std::int64_t perParticle =
        (isPeriodic() ? 70 : adaptive::sortBytes) + (softening.isUniform() ? 0 : 16);
    const std::int64_t whereCheap = std::min<std::int64_t>(150 * particleCount, 256 << 20);
    mostCells =
        (std::max(perParticle * particleCount, whereCheap) + 2 * bytesForFew) / bytesPerCell;
}

adaptive::SolverSetup AdaptiveConfig::setupFor(const adaptive::Species& species,
                                               std::int64_t particleCount) const {
    constexpr double smallestLeaf = 16;
    const double leafSize = std::max(refineAbove * cellsInOctant, smallestLeaf);
    // With too few blocks the pairs would never end, and no system needs more than the most.
    const std::int64_t least = bytesForFew + 4 * particleCount;
    const auto most = 4 * least + static_cast<std::int64_t>(20'000 / leafSize) * particleCount;
    return {
        .species = species,
        .periodic = isPeriodic(),
        .leafSize = leafSize,
        .finestCell = mostLevels ? std::ldexp(outermostCell() / latticeUnit(), 1 - *mostLevels) : 0,
        .anchor = holdsStill ? std::optional(outermost.centre * (1 / latticeUnit())) : std::nullopt,
        .meshBytes = std::clamp(mostCells * bytesPerCell, least, most)};
}

SpeciesTable SpeciesTable::of(const Snapshot& start, const AdaptiveConfig& config) {
    const auto heavy = adaptive::HeavyBodies::of(start);
    const auto occurs = kindsIn(start, heavy);
    SpeciesTable table{{.kernel = config.softening.kernel}, {}, heavy};
    adaptive::Species& species = table.species;
    for (const int massless : {0, 1}) {
        std::set<double> lengths;
        for (int type = 0; type < particleTypeCount; ++type)
            if (occurs[type][massless]) lengths.insert(config.softening.length[type]);
        for (const double length : lengths) {
            for (int type = 0; type < particleTypeCount; ++type) {
                if (config.softening.length[type] == length)
                    table.ofType[type][massless] = species.count;
            }
            species.softening[species.count++] = static_cast<float>(length / config.latticeUnit());
        }
        // Tracers alone are sources of nothing.
        if (species.sources == 0) species.sources = species.count;
    }
    return table;
}

double deviceBytes(const AdaptiveConfig& config, std::int64_t particleCount) {
    // Each type may be a species or two of its own. The fewest have the finest outermost level.
    const auto withSpecies = [&](int count, int sources) {
        return config.setupFor({count, sources}, particleCount).deviceBytes(particleCount);
    };
    const int lengths = static_cast<int>(
        std::set(config.softening.length.begin(), config.softening.length.end()).size());
    constexpr double sums = sizeof(Gravity) + sizeof(double);
    return sums * static_cast<double>(particleCount) +
           std::max(withSpecies(lengths, lengths), withSpecies(2 * lengths, lengths));
}

}  // namespace pmsim
