#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/interface.hpp"
#include "core/transport.hpp"

namespace pmsim {

/// An all-to-all for ranks on one node, through memory that they share. MPI's own copies with one
/// thread a rank, which then takes longer than the transforms do.
class SharedMailboxes : Immovable {
public:
    explicit SharedMailboxes(const RankPlace& place)
        : rank_(place.rank),
          count_(place.count),
          // Containers often have only 64 MiB of shared memory.
          pieces_(std::clamp<std::int64_t>((32 << 20) / pieceBytes / count_ / count_, 1, 40)) {
        MPI_Win_allocate_shared(rank_ == 0 ? count_ * count_ * boxBytes() : 0, 1, MPI_INFO_NULL,
                                MPI_COMM_WORLD, static_cast<void*>(&boxes_), &window_);
        MPI_Aint size = 0;
        int unit = 0;
        MPI_Win_shared_query(window_, 0, &size, &unit, static_cast<void*>(&boxes_));
    }

    /// Collective, and so not for a destructor, which may run on one rank alone.
    void close() { MPI_Win_free(&window_); }

    /// `longest` is the most bytes that any rank sends to another.
    void allToAll(const std::byte* from, std::span<const IndexRange> sends, std::byte* to,
                  std::span<const IndexRange> receives, std::int64_t unitBytes,
                  std::int64_t longest) {
        for (std::int64_t done = 0; done < longest; done += boxBytes()) {
            forEachPiece(
                sends, unitBytes, done,
                [&](std::int64_t peer, std::int64_t inBox, std::int64_t place, std::size_t bytes) {
                    std::memcpy(boxes_ + (rank_ * count_ + peer) * boxBytes() + inBox, from + place,
                                bytes);
                });
            forEachPiece(
                receives, unitBytes, done,
                [&](std::int64_t peer, std::int64_t inBox, std::int64_t place, std::size_t bytes) {
                    std::memcpy(to + place, boxes_ + (peer * count_ + rank_) * boxBytes() + inBox,
                                bytes);
                });
        }
    }

private:
    static constexpr std::int64_t pieceBytes = 32 << 10;

    [[nodiscard]] std::int64_t boxBytes() const { return pieces_ * pieceBytes; }

    /// Copies a boxful of each route, from the byte `done` on, and waits until all ranks have.
    template <class Copy>
    void forEachPiece(std::span<const IndexRange> routes, std::int64_t unitBytes, std::int64_t done,
                      const Copy& copy) {
#pragma omp parallel for schedule(static, 1)
        for (std::int64_t n = 0; n < count_ * pieces_; ++n) {
            const std::int64_t peer = n / pieces_;
            const std::int64_t inBox = n % pieces_ * pieceBytes;
            const std::int64_t left = routes[peer].count * unitBytes - done - inBox;
            if (left <= 0) continue;
            copy(peer, inBox, routes[peer].first * unitBytes + done + inBox,
                 std::min(left, pieceBytes));
        }
        MPI_Win_fence(0, window_);
        MPI_Barrier(MPI_COMM_WORLD);  // A fence need not be one.
    }

    std::int64_t rank_, count_, pieces_;
    std::byte* boxes_ = nullptr;
    MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace pmsim
