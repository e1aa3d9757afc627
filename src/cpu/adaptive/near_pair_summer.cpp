// A group's sources are fetched once. Each few targets then pick those in their own reach, which
// lie across the lanes. Highway compiles this file once for each instruction set.
#include "cpu/adaptive/near_pair_summer.hpp"

#include <algorithm>
#include <array>

#include "cpu/simd_clones.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/adaptive/near_pair_summer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace pmsim::cpu::HWY_NAMESPACE {

using adaptive::NearSum;
using adaptive::TargetBox;
using Floats = Pack<float>;

Vec3<Floats> inAllLanes(const Vec3f& v) {
    return {Floats::all(v.x), Floats::all(v.y), Floats::all(v.z)};
}

/// Sources that are in reach of a box.
class SourceList {
public:
    static constexpr int room = 1024;

    void start(const TargetBox<float>& box, float reachSquared) {
        box_ = box;
        reachSquared_ = reachSquared;
        count_ = 0;
    }

    [[nodiscard]] Floats squaredGapTo(const PointMass<Floats>& sources) const {
        return TargetBox<Floats>{inAllLanes(box_.centre), inAllLanes(box_.half)}.squaredGapTo(
            sources.position);
    }

    /// Of the first so many `lanes`.
    void offer(const PointMass<Floats>& sources, int lanes) {
        const Floats::Tag tag;
        const auto kept =
            hn::And(hn::Lt(squaredGapTo(sources).value, Floats::all(reachSquared_).value),
                    hn::FirstN(tag, lanes));
        PMSIM_UNROLL
        for (int n = 0; n < 4; ++n) {
            const Floats& column = n < 3 ? sources.position[n] : sources.mass;
            hn::StoreU(hn::Compress(column.value, kept), tag, &columns_[n][count_]);
        }
        count_ += static_cast<int>(hn::CountTrue(tag, kept));
    }

    /// Fills the last pack with sources that pull nothing.
    void pad() {
        for (int n = 0; n < 4; ++n)
            hn::StoreU(Floats::all(n < 3 ? 100 : 0).value, Floats::Tag{}, &columns_[n][count_]);
    }

    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] PointMass<Floats> packAt(int i) const {
        return {{Floats::load(&columns_[0][i]), Floats::load(&columns_[1][i]),
                 Floats::load(&columns_[2][i])},
                Floats::load(&columns_[3][i])};
    }

private:
    alignas(64) std::array<std::array<float, room + 2 * mostLanes>, 4> columns_;
    TargetBox<float> box_{};
    float reachSquared_ = 0;
    int count_ = 0;
};

TargetBox<float> boxAround(const Vec3f* points, int count) {
    Vec3f low = points[0];
    Vec3f high = low;
    for (int n = 1; n < count; ++n) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], points[n][axis]);
            high[axis] = std::max(high[axis], points[n][axis]);
        }
    }
    return TargetBox<float>::between(low, high);
}

template <SofteningKernel Kernel, bool WithPotential>
class GroupSum {
public:
    GroupSum(const adaptive::NearPairs& pairs, const adaptive::TargetGroup& group)
        : pairs_(pairs),
          group_(group),
          origin_(pairs.originOf(group)),
          count_(static_cast<int>(group.bodies.count())) {
        for (int n = 0; n < divideRoundingUp(count_, together) * together; ++n) {
            const std::uint32_t i = group.bodies.first + std::min(n, count_ - 1);
            targets_[n] = pairs.tree.bodies.placeOf(i).from(origin_);
            sums_[n] = {};
        }
        box_ = boxAround(targets_.data(), count_);
        for (int first = 0; first < count_; first += sharingList) {
            smallBoxes_[first / sharingList] =
                boxAround(&targets_[first], std::min(sharingList, count_ - first));
        }
    }

    void run() {
        pairs_.forEachSurroundings<Kernel>(
            group_, [this](const adaptive::Surroundings& around, int source, const Law& law) {
                meet(around, source, law);
            });
        for (int n = 0; n < count_; ++n)
            pairs_.finish<Kernel, WithPotential>(group_, group_.bodies.first + n, sums_[n]);
    }

private:
    using Law = adaptive::NearLaw<Kernel>;

    static constexpr int together = HWY_TARGET <= HWY_AVX3 && !WithPotential ? 4 : 2;
    static constexpr int sharingList = 8;

    void meet(const adaptive::Surroundings& around, int source, const Law& law) {
        const float cellsPerLength = pairs_.tree.blocks[around.centre.block].cellsPerLength;
        const TargetBox<float> box = box_ * cellsPerLength;
        fetched_.start(box, law.reachSquared());
        for (int direction = 0; direction < adaptive::directions; ++direction) {
            const auto [bodies, originHigh] =
                pairs_.sourcesIn(around, source, direction, origin_, box, law.reachSquared());
            for (std::uint32_t i = bodies.first; i < bodies.end; i += Floats::lanes) {
                fetch(i, bodies.end - i, originHigh, cellsPerLength);
                if (fetched_.count() < SourceList::room) continue;
                sumFetched(law, cellsPerLength);
                fetched_.start(box, law.reachSquared());
            }
        }
        if (fetched_.count() > 0) sumFetched(law, cellsPerLength);
    }

    [[gnu::flatten]] void fetch(std::uint32_t i, std::uint32_t left, const Vec3f& originHigh,
                                float cellsPerLength) {
        PointMass<Floats> high;
        PointMass<Floats> low;
        hn::LoadInterleaved4(Floats::Tag{}, &pairs_.tree.bodies.high[i].position.x,
                             high.position.x.value, high.position.y.value, high.position.z.value,
                             high.mass.value);
        hn::LoadInterleaved4(Floats::Tag{}, &pairs_.tree.bodies.low[i].position.x,
                             low.position.x.value, low.position.y.value, low.position.z.value,
                             low.mass.value);
        const Vec3<Floats> offset =
            (high.position - inAllLanes(originHigh)) + (low.position - inAllLanes(origin_.low));
        fetched_.offer({offset * Floats::all(cellsPerLength), high.mass},
                       static_cast<int>(std::min<std::uint32_t>(left, Floats::lanes)));
    }

    [[gnu::flatten, gnu::noinline]] void sumFetched(const Law law, float cellsPerLength) {
        fetched_.pad();
        for (int first = 0; first < count_; first += sharingList) {
            near_.start(smallBoxes_[first / sharingList] * cellsPerLength, law.reachSquared());
            for (int i = 0; i < fetched_.count(); i += Floats::lanes)
                near_.offer(fetched_.packAt(i), Floats::lanes);
            if (near_.count() == 0) continue;
            near_.pad();
            for (int n = first; n < std::min(first + sharingList, count_); n += together)
                sumNear(n, law, cellsPerLength);
        }
    }

    template <bool MayBeClose>
    static void addToEach(const Law& law, const std::array<Vec3f, together>& targets,
                          const PointMass<Floats>& sources, const adaptive::MeshPull& meshes,
                          std::array<NearSum<Floats>, together>& sums) {
        PMSIM_UNROLL
        for (int n = 0; n < together; ++n) {
            law.template add<WithPotential, MayBeClose>(inAllLanes(targets[n]), sources, meshes,
                                                        sums[n]);
        }
    }

    void sumNear(int first, const Law& law, float cellsPerLength) {
        const adaptive::MeshPull meshes = pairs_.meshPull;
        std::array<Vec3f, together> targets{};
        std::array<NearSum<Floats>, together> sums;
        PMSIM_UNROLL
        for (int n = 0; n < together; ++n) {
            targets[n] = targets_[first + n] * cellsPerLength;
            sums[n] = {inAllLanes({}), Floats::all(0), Floats::all(0)};
        }
        for (int i = 0; i < near_.count(); i += Floats::lanes) {
            const PointMass<Floats> sources = near_.packAt(i);
            if ((Kernel == SofteningKernel::Spline || WithPotential) &&
                anyLess(near_.squaredGapTo(sources), law.closeSquared())) {
                addToEach<true>(law, targets, sources, meshes, sums);
            } else {
                addToEach<false>(law, targets, sources, meshes, sums);
            }
        }
        PMSIM_UNROLL
        for (int n = 0; n < together; ++n) {
            const auto& [a, depth, massHere] = sums[n];
            adaptive::addInLatticeUnits({{a.x.sum(), a.y.sum(), a.z.sum()},
                                         WithPotential ? depth.sum() : 0,
                                         WithPotential ? massHere.sum() : 0},
                                        cellsPerLength, sums_[first + n]);
        }
    }

    const adaptive::NearPairs& pairs_;
    adaptive::TargetGroup group_;
    adaptive::SplitPoint origin_;
    int count_;
    TargetBox<float> box_{};
    std::array<TargetBox<float>, NearPairSummer::groupSize / sharingList> smallBoxes_;
    std::array<Vec3f, NearPairSummer::groupSize> targets_;
    std::array<NearSum<float>, NearPairSummer::groupSize> sums_;
    SourceList fetched_;
    SourceList near_;
};

template <SofteningKernel Kernel>
void sumGroupWith(const adaptive::NearPairs& pairs, const adaptive::TargetGroup& group) {
    pairs.sums.energy != nullptr ? GroupSum<Kernel, true>(pairs, group).run()
                                 : GroupSum<Kernel, false>(pairs, group).run();
}

void sumGroup(const adaptive::NearPairs& pairs, const adaptive::TargetGroup& group) {
    withKernel(pairs.tree.species.kernel, [&](auto kernel) { sumGroupWith<kernel>(pairs, group); });
}

}  // namespace pmsim::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pmsim::cpu {

HWY_EXPORT(sumGroup);

void NearPairSummer::sum(const adaptive::NearPairs& pairs, int groups) {
#pragma omp parallel for schedule(dynamic, 8) if (groups > 8)
    for (int n = 0; n < groups; ++n) HWY_DYNAMIC_DISPATCH(sumGroup)(pairs, pairs.tree.groups[n]);
}

}  // namespace pmsim::cpu
#endif
