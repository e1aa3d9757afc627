// Direct summation with a softening for each type, or with the spline. The tuned kernels have one
// Plummer length.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/backend.hpp"
#include "physics/softening.hpp"

namespace pmsim::direct {

/// Bodies, each with its squared softening.
template <class Real>
struct SoftenedBodies {
    const PointMass<Real>* bodies;
    const Real* softeningSquared;
    int count;
};

/// Sums a stretch of the sources for `Lanes` consecutive targets, in a fixed order.
template <class Real, int Lanes, SofteningKernel Kernel>
struct SumStretch {
    static constexpr int sourcesBetweenRoundings = 256;

    SoftenedBodies<Real> targets;
    SoftenedBodies<Real> sources;
    int stretches;
    GravityOf<double>* partial;  ///< [stretch][target]

    PMSIM_HD void operator()(std::int64_t item) const {
        const std::int64_t groups = divideRoundingUp(targets.count, Lanes);
        const std::int64_t stretch = item / groups;
        const auto first = static_cast<int>(item % groups * Lanes);
        const auto startOf = [&](std::int64_t n) {
            return static_cast<int>(n * sources.count / stretches);
        };
        std::array<GravityOf<double>, Lanes> sums{};
        for (int j = startOf(stretch); j < startOf(stretch + 1); j += sourcesBetweenRoundings)
            add(first, j, std::min(j + sourcesBetweenRoundings, startOf(stretch + 1)), sums);
        for (int n = 0; n < Lanes && first + n < targets.count; ++n)
            partial[stretch * targets.count + first + n] = sums[n];
    }

private:
    using Row = std::array<Real, Lanes>;

    PMSIM_HD void add(int first, int begin, int end,
                      std::array<GravityOf<double>, Lanes>& sums) const {
        Vec3<Row> here;
        Row ownSquared;
        for (int n = 0; n < Lanes; ++n) {
            const int i = std::min(first + n, targets.count - 1);
            for (int axis = 0; axis < 3; ++axis) here[axis][n] = targets.bodies[i].position[axis];
            ownSquared[n] = targets.softeningSquared[i];
        }
        Vec3<Row> pull{};
        Row depth{};
        for (int j = begin; j < end; ++j) {
            const PointMass<Real> source = sources.bodies[j];
            const Real otherSquared = sources.softeningSquared[j];
            const int self = targets.bodies == sources.bodies ? j - first : -1;
            PMSIM_ROLLED
            for (int n = 0; n < Lanes; ++n) {
                const Vec3<Real> d = source.position - Vec3<Real>{here.x[n], here.y[n], here.z[n]};
                const Pull<Real> unit =
                    softenedPull<Kernel>(d, pairSofteningSquared(ownSquared[n], otherSquared));
                const Real strength = n == self ? 0 : unit.strength * source.mass;
                pull.x[n] = mulAdd(strength, d.x, pull.x[n]);
                pull.y[n] = mulAdd(strength, d.y, pull.y[n]);
                pull.z[n] = mulAdd(strength, d.z, pull.z[n]);
                depth[n] += n == self ? 0 : unit.depth * source.mass;
            }
        }
        for (int n = 0; n < Lanes; ++n) sums[n] += {{pull.x[n], pull.y[n], pull.z[n]}, -depth[n]};
    }
};

template <class Real>
struct AddStretches {
    const GravityOf<double>* partial;
    int count;
    int stretches;
    bool isFirst;
    GravityOf<Real>* gravity;

    PMSIM_HD void operator()(std::int64_t i) const {
        GravityOf<double> sum = isFirst ? GravityOf<double>{} : gravity[i].template as<double>();
        for (std::int64_t n = 0; n < stretches; ++n) sum += partial[n * count + i];
        gravity[i] = sum.as<Real>();
    }
};

/// Enough stretches that even a few targets keep a GPU busy.
inline int stretchesFor(std::int64_t targets, bool onHost) {
    return onHost ? 1 : static_cast<int>(std::clamp<std::int64_t>((1 << 18) / targets, 1, 256));
}

template <class Backend, class Real>
class SoftenedSummer {
public:
    SoftenedSummer(SofteningKernel kernel, int count)
        : kernel_(kernel),
          stretches_(stretchesFor(count, Backend::isHost)),
          partial_(std::size_t{1} * count * stretches_) {}

    /// Adds to `gravity`; or replaces it, if the sources are the targets themselves.
    void sum(const SoftenedBodies<Real>& sources, const SoftenedBodies<Real>& targets,
             GravityOf<Real>* gravity) {
        constexpr int lanes = Backend::lanes;
        const std::int64_t items =
            std::int64_t{stretches_} * divideRoundingUp(targets.count, lanes);
        withKernel(kernel_, [&](auto kernel) {
            Backend::forEachLong(items, SumStretch<Real, lanes, kernel>{
                                            targets, sources, stretches_, partial_.data()});
        });
        Backend::forEach(targets.count,
                         AddStretches<Real>{partial_.data(), targets.count, stretches_,
                                            sources.bodies == targets.bodies, gravity});
    }

private:
    SofteningKernel kernel_;
    int stretches_;
    ArrayOn<Backend, GravityOf<double>> partial_;
};

}  // namespace pmsim::direct
