#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/interface.hpp"
#include "gravity/pm/pm_config.hpp"
#include "gravity/pm/sweep.hpp"
#include "particles/tiling.hpp"
#include "physics/exact_totals.hpp"

namespace pmsim::cpu {

struct SweepWorkspace;

/// The fused particle kernel of the CPU.
class Sweeper : Immovable {
public:
    explicit Sweeper(std::int64_t particleCount);
    ~Sweeper();

    [[nodiscard]] static TilingPolicy policy();
    void setChunks(std::vector<Chunk> chunks) { chunks_ = std::move(chunks); }

    /// Kicks and drifts every particle, and adds its new position to the mass mesh.
    void step(const Sweep& sweep);

    /// How often a step has taken a particle out of its chunk's window since the last call.
    std::uint64_t takeStrayCount() { return std::exchange(strays_, 0); }

    /// Kicks every particle and sums the conserved quantities, with masses in quanta. Unless
    /// `gravity` is null, it receives what each particle feels.
    Conserved kickAndSum(const Sweep& sweep, const ExactTotals::Splitters& splitters,
                         Gravity* gravity);

private:
    std::vector<Chunk> chunks_;
    std::vector<std::unique_ptr<SweepWorkspace>> workspaces_;  ///< One for each thread.
    std::vector<std::atomic_flag> rowLocks_;                   ///< For the mass mesh's z rows.
    std::uint64_t strays_ = 0;
};

}  // namespace pmsim::cpu
