// A thread block of one warp takes a group of targets. It lists in shared memory the sources that
// are in reach of their bounds. A lane then has two of the targets and every n-th source, so that
// groups of any size keep the warp busy.
#include "cuda/adaptive/near_pair_summer.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <algorithm>
#include <array>

#include "cuda/runtime.cuh"

namespace pmsim::gpu {
namespace {

using adaptive::NearSum;
using adaptive::TargetBox;

constexpr int targetsPerLane = 2;
constexpr int sourcesPerTurn = 4;
constexpr int readsInFlight = 2;
constexpr int sourcesAtOnce = 256;
constexpr int listRoom = sourcesAtOnce + readsInFlight * lanesPerWarp;

/// A run of sources, as part of all those around the targets laid end to end.
struct alignas(16) Stretch {
    Vec3f originHigh;
    std::uint32_t toBody;  ///< What takes a place in it to the body there.
};

/// Each lane knows where the run in its own direction starts.
struct Runs {
    static constexpr std::uint32_t empty = 0xF0000000;

    std::uint32_t ownStart = empty;
    std::uint32_t total = 0;
    int begun = 0;  ///< Before the next warp's worth of places.
};

struct WarpMemory {
    /// Those that may be close to a target fill it from the end.
    std::array<PointMass<float>, listRoom> list;
    std::array<Stretch, lanesPerWarp> stretches;
};

struct ListSize {
    int far = 0;
    int close = 0;

    [[nodiscard]] __device__ int all() const { return far + close; }
};

__device__ int ownLane() {
    return static_cast<int>(threadIdx.x);
}

/// How many of the `lanes` come before this one.
__device__ int lanesBefore(unsigned lanes) {
    return __popc(lanes & ((1U << ownLane()) - 1));
}

__device__ float warpLargest(float value) {
    PMSIM_UNROLL
    for (int distance = lanesPerWarp / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(allLanes, value, distance));
    return value;
}

template <SofteningKernel Kernel, bool WithPotential>
class GroupSum {
public:
    __device__ GroupSum(const adaptive::NearPairs& pairs, const adaptive::TargetGroup& group,
                        WarpMemory& memory)
        : pairs_(pairs),
          group_(group),
          memory_(memory),
          origin_(pairs.originOf(group)),
          lanesOfShare_(static_cast<int>(group.bodies.count() + targetsPerLane - 1) /
                        targetsPerLane),
          shares_(lanesPerWarp / lanesOfShare_),
          share_(ownLane() / lanesOfShare_) {
        PMSIM_UNROLL
        for (int n = 0; n < targetsPerLane; ++n) {
            targets_[n] =
                pairs.tree.bodies.placeOf(std::min(bodyOf(n), group.bodies.end - 1)).from(origin_);
        }
        Vec3f low{};  // The origin is one of the targets.
        Vec3f high{};
        PMSIM_UNROLL
        for (int n = 0; n < targetsPerLane; ++n) {
            const auto [x, y, z] = targets_[n];
            low = {fminf(low.x, x), fminf(low.y, y), fminf(low.z, z)};
            high = {fmaxf(high.x, x), fmaxf(high.y, y), fmaxf(high.z, z)};
        }
        low = {-warpLargest(-low.x), -warpLargest(-low.y), -warpLargest(-low.z)};
        high = {warpLargest(high.x), warpLargest(high.y), warpLargest(high.z)};
        box_ = TargetBox<float>::between(low, high);
    }

    __device__ void run() {
        pairs_.forEachSurroundings<Kernel>(
            group_, [this](const adaptive::Surroundings& around, int source, const Law& law) {
                meet(around, source, law);
            });
        // Lane i hands over target i.
        NearSum<float> own{};
        PMSIM_UNROLL
        for (int n = 0; n < targetsPerLane; ++n) {
            const NearSum<float> sum =
                fromLane(sumOfShares(totals_[n]), ownLane() / targetsPerLane);
            if (ownLane() % targetsPerLane == n) own = sum;
        }
        if (const std::uint32_t i = group_.bodies.first + ownLane(); i < group_.bodies.end)
            pairs_.finish<Kernel, WithPotential>(group_, i, own);
    }

private:
    using Law = adaptive::NearLaw<Kernel>;
    /// The order of the sums must not depend on whether the potential is wanted.
    static constexpr bool setsCloseApart = Kernel == SofteningKernel::Spline;
    using OfFar = std::bool_constant<WithPotential && !setsCloseApart>;

    [[nodiscard]] __device__ std::uint32_t bodyOf(int n) const {
        return group_.bodies.first + targetsPerLane * (ownLane() - share_ * lanesOfShare_) + n;
    }

    /// Each lane looks in one direction.
    __device__ Runs findRuns(const adaptive::Surroundings& around, int source,
                             const TargetBox<float>& box, float reachSquared) {
        adaptive::SourceRun run{};
        if (ownLane() < adaptive::directions)
            run = pairs_.sourcesIn(around, source, ownLane(), origin_, box, reachSquared);
        const unsigned found = lanesWhere(run.bodies.count() > 0);
        if (found == 0) return {};
        std::uint32_t end = run.bodies.count();
        PMSIM_UNROLL
        for (int distance = 1; distance < lanesPerWarp; distance *= 2) {
            const std::uint32_t before = __shfl_up_sync(allLanes, end, distance);
            if (ownLane() >= distance) end += before;
        }
        const bool exists = run.bodies.count() > 0;
        if (exists) memory_.stretches[lanesBefore(found)] = {run.originHigh, run.bodies.end - end};
        __syncwarp();
        return {exists ? end - run.bodies.count() : Runs::empty,
                __shfl_sync(allLanes, end, lanesPerWarp - 1)};
    }

    __device__ void meet(const adaptive::Surroundings& around, int source, const Law& law) {
        const float cellsPerLength = pairs_.tree.blocks[around.centre.block].cellsPerLength;
        const TargetBox<float> box = box_ * cellsPerLength;
        Runs runs = findRuns(around, source, box, law.reachSquared());
        const std::uint32_t total = runs.total;
        for (std::uint32_t first = 0; first < total;) {
            ListSize listed;
            for (; first < total && listed.all() < sourcesAtOnce;
                 first += readsInFlight * lanesPerWarp) {
                std::array<PointMass<float>, readsInFlight> sources{};
                PMSIM_UNROLL
                for (int n = 0; n < readsInFlight; ++n)
                    sources[n] = read(first + n * lanesPerWarp, runs, cellsPerLength);
                PMSIM_UNROLL
                for (int n = 0; n < readsInFlight; ++n) {
                    const std::uint32_t place = first + n * lanesPerWarp;
                    if (n == 0 || place < total)
                        offer(sources[n], place + ownLane() < total, box, law, listed);
                }
            }
            __syncwarp();
            sumListed(listed, law, cellsPerLength);
            __syncwarp();
        }
    }

    /// This lane's of the next warp's worth of sources, from the place `first` on.
    __device__ PointMass<float> read(std::uint32_t first, Runs& runs, float cellsPerLength) const {
        namespace groups = cooperative_groups;
        const std::uint32_t ahead = runs.ownStart - first;
        const unsigned starts =
            groups::reduce(groups::tiled_partition<lanesPerWarp>(groups::this_thread_block()),
                           ahead < lanesPerWarp ? 1U << ahead : 0U, groups::bit_or<unsigned>());
        const Stretch own = memory_.stretches[runs.begun + lanesBefore(starts >> 1) +
                                              static_cast<int>(starts & 1) - 1];
        runs.begun += __popc(starts);
        const std::uint32_t i = std::min(first + ownLane(), runs.total - 1) + own.toBody;
        const PointMass<float> high = pairs_.tree.bodies.high[i];
        const adaptive::LowPart low = pairs_.tree.bodies.low[i];
        return {
            adaptive::SplitPoint{high.position, low.position}.from({own.originHigh, origin_.low}) *
                cellsPerLength,
            high.mass};
    }

    __device__ void offer(const PointMass<float>& source, bool exists, const TargetBox<float>& box,
                          const Law& law, ListSize& listed) {
        const float gap = box.squaredGapTo(source.position);
        const bool isClose = setsCloseApart && exists && gap < law.closeSquared();
        const bool isFar = !isClose && exists && gap < law.reachSquared();
        const unsigned far = lanesWhere(isFar);
        if (isFar) memory_.list[listed.far + lanesBefore(far)] = source;
        listed.far += __popc(far);
        if constexpr (setsCloseApart) {
            const unsigned close = lanesWhere(isClose);
            listed.close += __popc(close);
            if (isClose) memory_.list[listRoom - listed.close + lanesBefore(close)] = source;
        }
    }

    __device__ void sumListed(const ListSize& listed, const Law& law, float cellsPerLength) {
        if (share_ >= shares_) return;
        std::array<Vec3f, targetsPerLane> targets{};
        PMSIM_UNROLL
        for (int n = 0; n < targetsPerLane; ++n) targets[n] = targets_[n] * cellsPerLength;
        std::array<NearSum<float>, targetsPerLane> sums{};
        const auto add = [&](auto mayBeClose, const PointMass<float> source) {
            PMSIM_UNROLL
            for (int n = 0; n < targetsPerLane; ++n) {
                law.template add<WithPotential, mayBeClose>(targets[n], source, pairs_.meshPull,
                                                            sums[n]);
            }
        };
        const auto& list = memory_.list;
        int i = share_;
#pragma unroll 1
        for (; i + (sourcesPerTurn - 1) * shares_ < listed.far; i += sourcesPerTurn * shares_) {
            PMSIM_UNROLL
            for (int n = 0; n < sourcesPerTurn; ++n) add(OfFar{}, list[i + n * shares_]);
        }
#pragma unroll 1
        for (; i < listed.far; i += shares_) add(OfFar{}, list[i]);
        if constexpr (setsCloseApart) {
#pragma unroll 1
            for (i = listRoom - listed.close + share_; i < listRoom; i += shares_)
                add(std::true_type{}, list[i]);
        }
        PMSIM_UNROLL
        for (int n = 0; n < targetsPerLane; ++n)
            adaptive::addInLatticeUnits(sums[n], cellsPerLength, totals_[n]);
    }

    __device__ static Vec3f fromLane(const Vec3f& v, int lane) {
        return {__shfl_sync(allLanes, v.x, lane), __shfl_sync(allLanes, v.y, lane),
                __shfl_sync(allLanes, v.z, lane)};
    }

    __device__ static NearSum<float> fromLane(const NearSum<float>& sum, int lane) {
        if (!WithPotential) return {fromLane(sum.acceleration, lane), 0, 0};
        return {fromLane(sum.acceleration, lane), __shfl_sync(allLanes, sum.depth, lane),
                __shfl_sync(allLanes, sum.massHere, lane)};
    }

    /// It ends up in the first share.
    __device__ NearSum<float> sumOfShares(NearSum<float> sum) const {
        for (int distance = 1; distance < shares_; distance *= 2) {
            const NearSum<float> other = fromLane(sum, ownLane() + distance * lanesOfShare_);
            if (share_ + distance < shares_) adaptive::addInLatticeUnits(other, 1, sum);
        }
        return sum;
    }

    const adaptive::NearPairs& pairs_;
    adaptive::TargetGroup group_;
    WarpMemory& memory_;
    adaptive::SplitPoint origin_;
    int lanesOfShare_;
    int shares_;  ///< Of the sources. The last few lanes may have none.
    int share_;
    std::array<Vec3f, targetsPerLane> targets_{};
    TargetBox<float> box_{};
    std::array<NearSum<float>, targetsPerLane> totals_{};
};

template <SofteningKernel Kernel, bool WithPotential>
__global__ void __launch_bounds__(lanesPerWarp, 24)
    sumGroups(const __grid_constant__ adaptive::NearPairs pairs) {
    __shared__ WarpMemory memory;
    GroupSum<Kernel, WithPotential>(pairs, pairs.tree.groups[blockIdx.x], memory).run();
}

}  // namespace

void NearPairSummer::sum(const adaptive::NearPairs& pairs, int groups) {
    using enum SofteningKernel;
    const std::array kernels{sumGroups<Plummer, false>, sumGroups<Plummer, true>,
                             sumGroups<Spline, false>, sumGroups<Spline, true>};
    launch(kernels[(pairs.tree.species.kernel == Spline ? 2 : 0) +
                   (pairs.sums.energy != nullptr ? 1 : 0)],
           Grid{.blocks = dim3(groups), .threads = dim3(lanesPerWarp)}, pairs);
}

}  // namespace pmsim::gpu
