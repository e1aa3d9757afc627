// Highway compiles this file once for each instruction set.
#include "cpu/direct/pair_tiles.hpp"

#include <algorithm>
#include <array>

#include "cpu/simd_clones.hpp"
#include "physics/pair_force.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/direct/pair_tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace pmsim::cpu::HWY_NAMESPACE {

static_assert(mostLanes == packSize);

/// Sources lie across the lanes, and a few targets at a time stay in registers.
template <class Real, bool WithPotential, bool SameTile, bool PullSources>
[[gnu::flatten]] void meet(const TileMeeting<Real>& meeting) {
    using P = Pack<Real>;
    constexpr int group = HWY_TARGET <= HWY_AVX3 ? 4 : 2;
    const BodyColumns<Real>& bodies = *meeting.bodies;
    const Tile sources = meeting.sources;
    const P softeningSquared = P::all(bodies.softeningSquared);
    const GravityOf<P> nothing{{P::all(0), P::all(0), P::all(0)}, P::all(0)};

    const int packs = divideRoundingUp(sources.end - sources.begin, P::lanes);
    std::array<GravityOf<P>, PullSources ? maxTileSize / P::lanes : 0> reactions;
    for (int pack = 0; PullSources && pack < packs; ++pack) reactions[pack] = nothing;

    for (int first = meeting.targets.begin; first < meeting.targets.end; first += group) {
        std::array<PointMass<P>, group> targets;
        std::array<GravityOf<P>, group> sums;
        PMSIM_UNROLL
        for (int t = 0; t < group; ++t) {
            targets[t] = {P::all(bodies.position, first + t), P::all(bodies.mass[first + t])};
            sums[t] = nothing;
        }
        for (int pack = 0; pack < packs; ++pack) {
            const int j = sources.begin + pack * P::lanes;
            const PointMass<P> source{P::load(bodies.position, j), P::load(&bodies.mass[j])};
            PMSIM_UNROLL
            for (int t = 0; t < group; ++t) {
                // NOLINTNEXTLINE(misc-const-correctness): it is changed within one tile.
                Pair<P> pair(targets[t].position, source.position, softeningSquared);
                if constexpr (SameTile) pair.keepWherePositive(P::allBut(first + t - j));
                pair.template pullTarget<WithPotential>(source.mass, sums[t]);
                if constexpr (PullSources) {
                    pair.template pullSource<WithPotential>(targets[t].mass, reactions[pack]);
                }
            }
        }
        PMSIM_UNROLL
        for (int t = 0; t < group; ++t) {
            const auto& [a, phi] = sums[t];
            meeting.targetSums[first + t] +=
                {{a.x.sum(), a.y.sum(), a.z.sum()}, WithPotential ? phi.sum() : 0};
        }
    }

    for (int pack = 0; PullSources && pack < packs; ++pack) {
        const auto& [a, phi] = reactions[pack];
        const std::array values{a.x.unpacked(), a.y.unpacked(), a.z.unpacked(), phi.unpacked()};
        for (int lane = 0; lane < P::lanes; ++lane) {
            meeting.sourceSums[sources.begin + pack * P::lanes + lane] +=
                {{values[0][lane], values[1][lane], values[2][lane]}, values[3][lane]};
        }
    }
}

template <class Real, bool WithPotential>
void meetAsNeeded(const TileMeeting<Real>& meeting) {
    if (meeting.targets.begin == meeting.sources.begin) {
        meet<Real, WithPotential, true, false>(meeting);
    } else if (meeting.sourceSums == nullptr) {
        meet<Real, WithPotential, false, false>(meeting);
    } else {
        meet<Real, WithPotential, false, true>(meeting);
    }
}

template <class Real>
[[gnu::flatten]] double closestEncounter(const BodyColumns<Real>& bodies, int body, int count) {
    using P = Pack<Real>;
    const Vec3<P> position = P::all(bodies.position, body);
    const Vec3<P> velocity = P::all(bodies.velocity, body);
    P largest = P::all(0);
    for (int j = body + 1; j < count; j += P::lanes) {
        const Pair<P> pair(position, P::load(bodies.position, j), P::all(bodies.softeningSquared));
        const P mass = P::all(bodies.mass[body]) + P::load(&bodies.mass[j]);
        largest =
            larger(largest, pair.encounterRateSquared(P::load(bodies.velocity, j) - velocity,
                                                      mass * P::all(bodies.gravitationalConstant)));
    }
    return largest.largest();
}

// Highway dispatches to plain functions.

void meetSingle(const TileMeeting<float>& meeting) {
    meeting.withPotential ? meetAsNeeded<float, true>(meeting)
                          : meetAsNeeded<float, false>(meeting);
}
void meetDouble(const TileMeeting<double>& meeting) {
    meeting.withPotential ? meetAsNeeded<double, true>(meeting)
                          : meetAsNeeded<double, false>(meeting);
}
double encounterSingle(const BodyColumns<float>& bodies, int body, int count) {
    return closestEncounter(bodies, body, count);
}
double encounterDouble(const BodyColumns<double>& bodies, int body, int count) {
    return closestEncounter(bodies, body, count);
}

}  // namespace pmsim::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pmsim::cpu {

HWY_EXPORT(meetSingle);
HWY_EXPORT(meetDouble);
HWY_EXPORT(encounterSingle);
HWY_EXPORT(encounterDouble);

void meetTiles(const TileMeeting<float>& meeting) {
    HWY_DYNAMIC_DISPATCH(meetSingle)(meeting);
}
void meetTiles(const TileMeeting<double>& meeting) {
    HWY_DYNAMIC_DISPATCH(meetDouble)(meeting);
}
double closestEncounterOf(const BodyColumns<float>& bodies, int body, int count) {
    return HWY_DYNAMIC_DISPATCH(encounterSingle)(bodies, body, count);
}
double closestEncounterOf(const BodyColumns<double>& bodies, int body, int count) {
    return HWY_DYNAMIC_DISPATCH(encounterDouble)(bodies, body, count);
}

}  // namespace pmsim::cpu
#endif
