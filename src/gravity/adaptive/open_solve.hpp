// The gravity of the roots in open space. Each has many Gaussians, and no neighbours, so
// one pass along each axis takes every node to every other.
#pragma once

#include <cstdint>

#include "gravity/adaptive/block_meshes.hpp"

namespace pmsim::adaptive {

/// For a backend's `forEachInStages`: the passes along z, y and x.
struct OpenSolve {
    /// The value, and its slopes along the axes so far.
    struct alignas(16) Partial {
        float value, slopeY, slopeZ;
    };

    BlockTree tree;
    const BlockMass* mass;
    BlockGravity* gravity;
    const OutermostTerm* terms;
    int termCount;
    Partial* partials;  ///< [pass][term][node], for the first two passes.

    [[nodiscard]] PMSIM_HD std::int64_t itemsIn(int stage) const {
        if (stage > 2) return 0;
        return std::int64_t{stage < 2 ? termCount : tree.species.count} * nodesInBlock;
    }

    PMSIM_HD void operator()(int stage, std::int64_t item) const {
        const auto which = static_cast<int>(item / nodesInBlock);
        const auto node = static_cast<int>(item % nodesInBlock);
        const Int3 at{node / square(blockNodes), node / blockNodes % blockNodes, node % blockNodes};
        if (stage == 2) {
            gravity[which][node] = alongX(which, at);
        } else {
            after(stage, which)[node] = stage == 0 ? alongZ(which, at) : alongY(which, at);
        }
    }

private:
    [[nodiscard]] PMSIM_HD Partial* after(int pass, int term) const {
        return partials + std::int64_t{pass * termCount + term} * nodesInBlock;
    }

    /// One body's factor in the weight of a term.
    [[nodiscard]] PMSIM_HD float dampingOf(int term, int species) const {
        return std::exp(-terms[term].rateSquared *
                        tree.meshSofteningSquared(tree.blocks[species], species) / 2);
    }

    [[nodiscard]] PMSIM_HD Partial alongZ(int term, const Int3& at) const {
        Partial sum{};
        for (int source = 0; source < tree.species.sources; ++source) {
            const MassRow row = mass[source][at.x][at.y];
            const float damping = dampingOf(term, source);
            PMSIM_UNROLL
            for (int z = 0; z < blockNodes; ++z) {
                const auto [value, slope] = terms[term].taps.at(at.z - z);
                sum.value += value * damping * row.at[z];
                sum.slopeZ += slope * damping * row.at[z];
            }
        }
        return sum;
    }

    [[nodiscard]] PMSIM_HD Partial alongY(int term, const Int3& at) const {
        Partial sum{};
        PMSIM_UNROLL
        for (int y = 0; y < blockNodes; ++y) {
            const Partial from = after(0, term)[nodeAt(at.x, y, at.z)];
            const auto [value, slope] = terms[term].taps.at(at.y - y);
            sum = {sum.value + value * from.value, sum.slopeY + slope * from.value,
                   sum.slopeZ + value * from.slopeZ};
        }
        return sum;
    }

    [[nodiscard]] PMSIM_HD Gravity alongX(int species, const Int3& at) const {
        Gravity sum{};
        for (int term = 0; term < termCount; ++term) {
            Gravity own{};
            PMSIM_UNROLL
            for (int x = 0; x < blockNodes; ++x) {
                const Partial from = after(1, term)[nodeAt(x, at.y, at.z)];
                const auto [value, slope] = terms[term].taps.at(at.x - x);
                own += {{slope * from.value, value * from.slopeY, value * from.slopeZ},
                        value * from.value};
            }
            sum = addScaled(sum, terms[term].weight * dampingOf(term, species), own);
        }
        return gravityOf(sum.acceleration, sum.potential, tree.blocks[species].cellsPerLength);
    }
};

}  // namespace pmsim::adaptive
