#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/backend.hpp"
#include "core/complex.hpp"
#include "domain/device_exchange.hpp"
#include "fft/pencil_layout.hpp"
#include "physics/green_function.hpp"
#include "physics/mesh.hpp"

namespace pmsim {

/// Copies one round's pencils between a slab and a buffer that holds them as [rank][x][pencil],
/// a `Run` of neighbours at a time.
template <bool Packing, int Run>
struct CopyPencils {
    Complex* slab;
    PencilLayout layout;
    Complex* buffer;
    int width;
    int firstPencil;
    int pencilsPerRank;

    PMSIM_HD void operator()(const Int3& index) const {
        const auto [x, rank, run] = index;
        const int first = firstPencil + rank * pencilsPerRank + run * Run;
        Complex* packed =
            buffer + (std::int64_t{rank} * layout.stored + x) * width + std::int64_t{run} * Run;
        Complex* unpacked = slab + x * layout.elementStride + layout.offsetOf(first);
        const int count = std::clamp(layout.count() - first, 0, Run);
        for (int n = 0; n < count; ++n)
            (Packing ? packed : unpacked)[n] = (Packing ? unpacked : packed)[n];
        for (int n = count; Packing && n < Run; ++n) packed[n] = {};
    }
};

/// Gives each rank whole pencils along x of a spectrum that is cut into slabs, and takes them back.
/// It goes in rounds, so that its buffers are small. A rank alone works where the pencils lie.
template <class Backend>
class PencilTranspose {
public:
    /// `slab` describes this rank's share of the `planes`.
    PencilTranspose(const PencilLayout& slab, int planes, const Ranks& ranks)
        : slab_(slab), whole_(slab), exchange_(ranks) {
        if (ranks.alone()) return;
        // An odd number of bundles spreads a pencil over the cache's sets.
        const int width =
            (divideRoundingUp(slab.count(), rounds * ranks.count() * pencilsPerBundle) | 1) *
            pencilsPerBundle;
        whole_ = PencilLayout::inOneRow(width, width, planes);
        packed_ = Array(volume({ranks.count(), slab.stored, width}));
        pencils_ = Array(volume({1, planes, width}));
        for (int rank = 0; rank < ranks.count(); ++rank) {
            inPacked_.push_back({std::int64_t{rank} * slab.stored, slab.stored});
            inPencils_.push_back(ranks.shareOf(planes, rank));
        }
    }

    /// Of the pencils in one round. Any beyond the spectrum's are zeros.
    [[nodiscard]] const PencilLayout& layout() const { return whole_; }

    /// The pencils of all this rank's rounds.
    [[nodiscard]] IndexRange own() const {
        const std::int64_t count =
            std::int64_t{whole_.count()} * (exchange_.ranks().alone() ? 1 : rounds);
        return {exchange_.ranks().rank() * count, count};
    }

    /// Calls `update(pencils, how many came before them)` in each round.
    template <class Update>
    void operator()(Complex* spectrum, const Update& update) {
        if (exchange_.ranks().alone()) return update(spectrum, 0);
        const int width = whole_.count();
        const Int3 extent{slab_.stored, exchange_.ranks().count(), width / run};
        for (int first = 0; first < rounds * width; first += width) {
            Backend::forEachNode(extent, CopyPencils<true, run>{spectrum, slab_, packed_.data(),
                                                                width, first, rounds * width});
            exchange_(packed_.data(), inPacked_, pencils_.data(), inPencils_, width);
            update(pencils_.data(), first);
            exchange_(pencils_.data(), inPencils_, packed_.data(), inPacked_, width);
            Backend::forEachNode(extent, CopyPencils<false, run>{spectrum, slab_, packed_.data(),
                                                                 width, first, rounds * width});
        }
    }

private:
    using Array = ArrayOn<Backend, Complex>;
    static constexpr int rounds = 4;

    /// The CPU has all its pencils in one row, and a GPU wants a thread for each.
    static constexpr int run = Backend::isHost ? pencilsPerBundle : 1;

    PencilLayout slab_, whole_;
    DeviceExchange<Backend> exchange_;
    Array packed_, pencils_;
    Ranks::Routes inPacked_, inPencils_;
};

}  // namespace pmsim
