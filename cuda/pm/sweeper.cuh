#pragma once

#include <cstdint>
#include <vector>

#include "cuda/runtime.cuh"
#include "gravity/pm/pm_config.hpp"
#include "gravity/pm/sweep.hpp"
#include "particles/tiling.hpp"
#include "physics/exact_totals.hpp"

namespace pmsim::gpu {

struct SweepLaunch;

/// The fused particle kernel of the GPU. cpu::Sweeper documents the members.
class Sweeper {
public:
    explicit Sweeper(std::int64_t particleCount);

    [[nodiscard]] TilingPolicy policy() const { return policy_; }
    void setChunks(const std::vector<Chunk>& chunks);

    void step(const Sweep& sweep);

    /// Waits for the last `step`, but not for work given after it, so the device never idles.
    std::uint64_t takeStrayCount();

    Conserved kickAndSum(const Sweep& sweep, const ExactTotals::Splitters& splitters,
                         Gravity* gravity);

private:
    [[nodiscard]] SweepLaunch launchOf(const Sweep& sweep) const;
    [[nodiscard]] Grid gridWith(int windows) const;

    TilingPolicy policy_;
    DeviceArray<Chunk> chunks_;
    std::size_t chunkCount_ = 0;

    DeviceArray<Quanta> strays_;  ///< Counted since the start.
    Pinned<Quanta> straysOnHost_;
    std::uint64_t straysTaken_ = 0;
    Event stepped_;
    Stream sideStream_;

    DeviceArray<ExactTotals> totals_;
    Pinned<ExactTotals> totalsOnHost_;
};

}  // namespace pmsim::gpu
