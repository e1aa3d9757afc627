#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "gravity/adaptive/heavy_bodies.hpp"
#include "gravity/adaptive/solver_setup.hpp"
#include "gravity/pm/pm_config.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

inline constexpr int maxLevels = 32;

/// How to compute gravity on adaptive meshes, with pairs.
struct AdaptiveConfig {
    /// What a cell of a block takes, with its share of the margins and of the stored gravity.
    static constexpr std::int64_t bytesPerCell = 20;

    /// The first level that `mostLevels` counts, and the mesh of densities and spectra. In open
    /// space every level's cells are this one's times a power of two, and coarser levels hold
    /// whatever lies outside it.
    PmConfig outermost;
    Softening softening;
    bool holdsStill =
        false;  ///< At the outermost mesh's centre. Otherwise meshes go with the bodies.
    std::optional<int> mostLevels{};
    double refineAbove = 0;  ///< Particles a cell.
    std::int64_t mostCells = 0;

    [[nodiscard]] bool isPeriodic() const { return outermost.boundary == Boundary::Periodic; }

    /// The unit of the solver's lengths.
    [[nodiscard]] double latticeUnit() const {
        return isPeriodic() ? outermost.box : outermostCell();
    }
    [[nodiscard]] double outermostCell() const {
        const Int3& cells = outermost.cells;
        return outermost.box / std::max({cells.x, cells.y, cells.z});
    }

    /// Sets `refineAbove` and `mostCells` to suit the softening and that many particles.
    void suit(std::int64_t particleCount);

    [[nodiscard]] adaptive::SolverSetup setupFor(const adaptive::Species& species,
                                                 std::int64_t particleCount) const;
};

/// Which species the particles of each type are, with mass on the meshes and without.
struct SpeciesTable {
    adaptive::Species species;
    std::array<std::array<std::uint8_t, 2>, particleTypeCount> ofType{};
    adaptive::HeavyBodies heavy{};

    static SpeciesTable of(const Snapshot& start, const AdaptiveConfig& config);
};

/// An upper bound on the bytes that its force and integrator take on their device.
double deviceBytes(const AdaptiveConfig& config, std::int64_t particleCount);

}  // namespace pmsim
