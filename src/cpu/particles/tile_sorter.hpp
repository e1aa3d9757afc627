#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "particles/particle_view.hpp"
#include "particles/tiling.hpp"

namespace pmsim::cpu {

/// A stable counting sort by tile: its result does not depend on the thread count.
class TileSorter {
public:
    /// Writes each particle's place in tile order to `destination`. Returns where each tile
    /// starts, followed by the particle count.
    template <class Tiles>
    std::span<const std::uint32_t> place(const Tiles& tiling, const ParticleView& particles,
                                         std::uint32_t* destination);

private:
    std::vector<std::vector<std::uint32_t>> cursors_;  ///< For each part of the array, by tile.
    std::vector<std::uint32_t> tileStarts_;
};

}  // namespace pmsim::cpu
