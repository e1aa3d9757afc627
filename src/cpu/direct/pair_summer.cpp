#include "cpu/direct/pair_summer.hpp"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "cpu/parallel_for.hpp"

namespace pmsim::cpu {
namespace {

constexpr int minCountForThreads = 400;

/// So far away that it pulls nothing, yet near enough that the distance squared is finite.
template <class Real>
constexpr auto farAway = static_cast<Real>(std::is_same_v<Real, float> ? 1e18 : 1e150);

/// Large tiles spread the cost of summing across lanes, and many tiles keep many threads busy.
int tileSizeFor(int count) {
    return std::clamp(divideRoundingUp(count / 32, packSize) * packSize, 128, maxTileSize);
}

/// The first rung of the ladder: one target and one source at a time.
template <bool WithPotential, class Real>
GravityOf<Real> sumOverSources(const PairProblem<Real>& problem, int target) {
    GravityOf<Real> sum{};
    for (int source = 0; source < problem.count; ++source) {
        if (source == target) continue;
        const Pair<Real> pair(problem.bodies[target].position, problem.bodies[source].position,
                              problem.softeningSquared);
        pair.template pullTarget<WithPotential>(problem.bodies[source].mass, sum);
    }
    return sum;
}

}  // namespace

template <class Real>
PairSummer<Real>::PairSummer(const DirectConfig& config, int count)
    : kernel_(config.kernel),
      count_(count),
      tileSize_(tileSizeFor(count)),
      pairing_{divideRoundingUp(count, tileSize_)} {
    const std::size_t padded = count + std::size_t{packSize};
    for (int axis = 0; axis < 3; ++axis) columns_.velocity[axis].assign(padded, 0);
    asTarget_.resize(padded);
    asSource_.resize(padded);
}

template <class Real>
void PairSummer<Real>::sum(const PairProblem<Real>& problem, bool withPotential,
                           GravityOf<Real>* gravity) {
    if (kernel_ == DirectKernel::Scalar) {
        parallelFor(count_, count_ >= minCountForThreads, [&](std::int64_t i) {
            const auto target = static_cast<int>(i);
            gravity[i] = withPotential ? sumOverSources<true>(problem, target)
                                       : sumOverSources<false>(problem, target);
        });
        return;
    }

    loadColumns(problem);
    std::ranges::fill(asTarget_, GravityOf<double>{});
    std::ranges::fill(asSource_, GravityOf<double>{});
    if (kernel_ == DirectKernel::Simd) {
        sumEachPairTwice(withPotential);
    } else {
        sumEachPairOnce(withPotential);
    }
    for (int i = 0; i < count_; ++i)
        gravity[i] = (asTarget_[i] += asSource_[i]).template as<Real>();
}

template <class Real>
void PairSummer<Real>::addPull(const PairProblem<Real>& sources, const PairProblem<Real>& targets,
                               bool withPotential, GravityOf<Real>* gravity) {
    const int first = (divideRoundingUp(count_, packSize) + 1) * packSize;
    const int end = first + sources.count;
    loadColumns(targets);
    loadColumns(sources, first);
    std::ranges::fill(asTarget_, GravityOf<double>{});
    parallelFor(pairing_.tiles, count_ >= minCountForThreads, [&](std::int64_t index) {
        for (int begin = first; begin < end; begin += maxTileSize) {
            meetTiles(TileMeeting<Real>{&columns_,
                                        tile(static_cast<int>(index)),
                                        {begin, std::min(begin + maxTileSize, end)},
                                        withPotential,
                                        asTarget_.data(),
                                        nullptr});
        }
    });
    for (int i = 0; i < count_; ++i) gravity[i] += asTarget_[i].template as<Real>();
}

template <class Real>
double PairSummer<Real>::closestEncounter(const PairProblem<Real>& problem,
                                          const Motions<Real>& motions) {
    loadColumns(problem);
    columns_.gravitationalConstant = motions.gravitationalConstant;
    for (int i = 0; i < count_; ++i) {
        for (int axis = 0; axis < 3; ++axis)
            columns_.velocity[axis][i] = motions.velocity[i][axis] * motions.lengthScale;
    }
    // A body with many after it goes with one that has few.
    std::vector<double> rates(divideRoundingUp(count_, 2));
    parallelFor(std::ssize(rates), count_ >= minCountForThreads, [&](std::int64_t i) {
        const auto body = static_cast<int>(i);
        rates[i] = std::max(closestEncounterOf(columns_, body, count_),
                            closestEncounterOf(columns_, count_ - 1 - body, count_));
    });
    return std::ranges::max(rates);
}

template <class Real>
void PairSummer<Real>::loadColumns(const PairProblem<Real>& problem, int first) {
    const std::size_t padded = std::size_t{1} * first + problem.count + packSize;
    const auto load = [&](HostArray<Real>& column, Real padding, const auto& valueOf) {
        column.resize(std::max(column.size(), padded));
        std::fill_n(std::transform(problem.bodies, problem.bodies + problem.count,
                                   column.begin() + first, valueOf),
                    packSize, padding);
    };
    for (int axis = 0; axis < 3; ++axis) {
        load(columns_.position[axis], farAway<Real>,
             [&](const PointMass<Real>& body) { return body.position[axis]; });
    }
    load(columns_.mass, 0, [](const PointMass<Real>& body) { return body.mass; });
    columns_.softeningSquared = problem.softeningSquared;
}

template <class Real>
Tile PairSummer<Real>::tile(int index) const {
    const int begin = index * tileSize_;
    return {.begin = begin, .end = begin + std::min(tileSize_, count_ - begin)};
}

template <class Real>
void PairSummer<Real>::sumEachPairTwice(bool withPotential) {
    parallelFor(pairing_.tiles, count_ >= minCountForThreads, [&](std::int64_t targets) {
        for (int sources = 0; sources < pairing_.tiles; ++sources) {
            meetTiles(TileMeeting<Real>{&columns_, tile(static_cast<int>(targets)), tile(sources),
                                        withPotential, asTarget_.data(), nullptr});
        }
    });
}

template <class Real>
void PairSummer<Real>::sumEachPairOnce(bool withPotential) {
#pragma omp parallel if (count_ >= minCountForThreads)
    for (int round = 0; round < pairing_.rounds(); ++round) {
#pragma omp for schedule(dynamic)
        for (int targets = 0; targets < pairing_.tiles; ++targets) {
            if (!pairing_.meets(targets, round)) continue;
            meetTiles(TileMeeting<Real>{&columns_, tile(targets),
                                        tile(pairing_.partner(targets, round)), withPotential,
                                        asTarget_.data(), asSource_.data()});
        }
    }
}

template class PairSummer<float>;
template class PairSummer<double>;

}  // namespace pmsim::cpu
