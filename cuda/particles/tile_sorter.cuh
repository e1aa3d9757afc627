#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda/runtime.cuh"
#include "particles/particle_view.hpp"
#include "particles/tiling.hpp"

namespace pmsim::gpu {

/// A counting sort by tile. The order within a tile varies from run to run, which no result
/// depends on.
class TileSorter {
public:
    /// Writes each particle's place in tile order to `destination`. Returns where each tile
    /// starts, followed by the particle count.
    template <class Tiles>
    std::span<const std::uint32_t> place(const Tiles& tiling, const ParticleView& particles,
                                         std::uint32_t* destination);

private:
    DeviceArray<std::uint32_t> cursors_;
    std::vector<std::uint32_t> tileStarts_;
};

}  // namespace pmsim::gpu
