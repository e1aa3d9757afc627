#include "cpu/particles/tile_sorter.hpp"

#include <omp.h>

#include <utility>

#include "cpu/simd_clones.hpp"

namespace pmsim::cpu {
namespace {

template <class Tiles>
PMSIM_SIMD_CLONES void findTiles(const Tiles tiling, const VectorColumns position,
                                 std::int64_t begin, std::int64_t end, std::uint32_t* tile) {
    PMSIM_INDEPENDENT
    for (std::int64_t i = begin; i < end; ++i) tile[i] = tiling.tileOf(position, i);
}

}  // namespace

template <class Tiles>
std::span<const std::uint32_t> TileSorter::place(const Tiles& tiling, const ParticleView& particles,
                                                 std::uint32_t* destination) {
    cursors_.resize(omp_get_max_threads());
    tileStarts_.resize(tiling.tileCount() + 1);
    const std::int64_t parts = std::ssize(cursors_);
    const auto start = [&](std::int64_t part) { return particles.count * part / parts; };

#pragma omp parallel for schedule(static)
    for (std::int64_t part = 0; part < parts; ++part) {
        const std::int64_t end = start(part + 1);
        findTiles(tiling, particles.position, start(part), end, destination);
        auto& counts = cursors_[part];
        counts.assign(tiling.tileCount(), 0);
        for (std::int64_t i = start(part); i < end; ++i) ++counts[destination[i]];
    }

    std::uint32_t placed = 0;
    for (std::uint32_t tile = 0; tile < tiling.tileCount(); ++tile) {
        tileStarts_[tile] = placed;
        for (auto& cursor : cursors_) placed += std::exchange(cursor[tile], placed);
    }
    tileStarts_.back() = placed;

#pragma omp parallel for schedule(static)
    for (std::int64_t part = 0; part < parts; ++part) {
        const std::int64_t end = start(part + 1);
        auto& cursor = cursors_[part];
        for (std::int64_t i = start(part); i < end; ++i) destination[i] = cursor[destination[i]]++;
    }
    return tileStarts_;
}

template std::span<const std::uint32_t> TileSorter::place(const GivenBins&, const ParticleView&,
                                                          std::uint32_t*);
template std::span<const std::uint32_t> TileSorter::place(const Tiling&, const ParticleView&,
                                                          std::uint32_t*);

}  // namespace pmsim::cpu
