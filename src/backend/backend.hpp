#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "backend/block_kernel.hpp"
#include "backend/keyed_order.hpp"

namespace pmsim {

struct NoStages {
    PMSIM_HD static std::int64_t itemsIn(int /*stage*/) { return 0; }
    PMSIM_HD void operator()(int /*stage*/, std::int64_t /*item*/) const {}
};

/// The memory, loops and tuned kernels of one kind of device. Particles, forces and integrators are
/// written once, as templates over it. The CPU's classes document the members of the tuned parts.
template <class B>
concept DeviceBackend = requires(void (*perIndex)(std::int64_t), void (*perNode)(const Int3&),
                                 const float* from, std::size_t count, float* to) {
    /// Uninitialised memory on the device.
    typename B::template Array<float>;

    /// Call a body for each index in [0, count), or each node of a block, in any order.
    B::forEach(std::int64_t{}, perIndex);
    B::forEachNode(Int3{}, perNode);

    /// The same as `forEach`, for a few long items, each of which may loop over `lanes` at once.
    B::forEachLong(std::int64_t{}, perIndex);
    { B::lanes } -> std::convertible_to<int>;

    /// For each stage from 0 until one is empty, calls `work(stage, i)` for each i below
    /// `work.itemsIn(stage)`, which the device finds after the stages before.
    B::forEachInStages(NoStages{});

    /// Runs a block kernel.
    B::launch(OneThreadEach<decltype(perIndex)>{}, LaunchShape{});

    B::copy(from, count, to);      // Within the device, or to and from its staging memory.
    B::upload(from, count, to);    // The source may be reused at once.
    B::download(from, count, to);  // Returns when the data is there.
    B::wait();                     // For all work given to the device.

    /// A device that is not the host has memory to pass messages through.
    { B::isHost } -> std::convertible_to<bool>;
    typename B::Staging;

    /// Work that is the same each time, and never waits for the device.
    typename B::Routine;
    typename B::StageClock;

    typename B::Reducer;
    typename B::TileSorter;
    typename B::KeySorter;
    typename B::BlockMesher;
    typename B::NearPairSummer;
    typename B::PlaneFft;
    typename B::PencilFft;
    typename B::PlaneTransform;
    typename B::PencilConvolver;
    typename B::Sweeper;
    typename B::template PairSummer<float>;
};

template <class Backend, class T>
using ArrayOn = Backend::template Array<T>;

}  // namespace pmsim
