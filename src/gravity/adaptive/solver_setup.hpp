// What the adaptive solver decides on the host, before and between its kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gravity/adaptive/block_meshes.hpp"
#include "gravity/adaptive/tree_growth.hpp"

namespace pmsim::adaptive {

/// Lengths are in the lattice's units, in which every cell is a power of two wide.
struct SolverSetup {
    Species species;
    bool periodic = false;
    double leafSize = 0;  ///< The bodies in an octant of a uniform system, above which it is split.
    double finestCell = 0;
    std::optional<Vec3d> anchor{};  ///< A node of the mesh with cells of 1, and of all finer ones.
    std::int64_t meshBytes = 0;     ///< The most that the blocks' nodes may take.

    /// None if the bounds are not finite.
    [[nodiscard]] std::optional<Lattice> latticeAround(const Bounds& bounds) const;

    /// None unless one key is too short for the lattice, and a core would mend that.
    [[nodiscard]] Core coreOf(const Lattice& lattice, const Bounds& bounds) const;

    /// With all the `sortedLevels` that it could use.
    [[nodiscard]] Refinement refinementOn(const Lattice& lattice) const;

    /// The finest level that is solved whole: in open space, the roots'.
    [[nodiscard]] int outermostLevelFor(std::int64_t bodies) const;

    [[nodiscard]] int blockRoom() const;
    [[nodiscard]] bool holds(const TreeSize& size) const;
    [[nodiscard]] std::int64_t groupRoom(std::int64_t bodies, int groupSize) const;

    /// The sort and the blocks' nodes take turns in this much memory.
    [[nodiscard]] std::int64_t scratchBytes(std::int64_t bodies) const;

    /// An upper bound on all that a solver for so many bodies takes.
    [[nodiscard]] double deviceBytes(std::int64_t bodies) const;
};

/// For each body: its staged copy, and its key and place before and after a pass.
inline constexpr std::int64_t sortBytes =
    sizeof(StagedBody) + 2 * (sizeof(std::uint64_t) + sizeof(std::uint32_t));

/// What the roots' terms give a unit mass of each species at its own place, in open space.
std::array<float, maxSpecies> rootSelfDepths(const Species& species, const Lattice& lattice);

}  // namespace pmsim::adaptive
