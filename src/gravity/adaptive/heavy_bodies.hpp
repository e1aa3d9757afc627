// A black hole has no neighbours to average the meshes' errors with, and the forces on it all but
// cancel. So in open space a few such bodies stay off the meshes, and meet every other directly.
#pragma once

#include <array>
#include <cstdint>

#include "gravity/gravity_sums.hpp"
#include "particles/bodies.hpp"
#include "particles/particle_view.hpp"
#include "particles/snapshot.hpp"

namespace pmsim::adaptive {

struct HeavyBodies {
    static constexpr int most = 8;

    int count = 0;
    std::array<std::int64_t, most> index{};

    /// Those of over ten times the mean mass; or if there are too many, of over 1% of all.
    static HeavyBodies of(const Snapshot& start);

    [[nodiscard]] PMSIM_HD bool has(std::int64_t i) const {
        bool found = false;
        for (int n = 0; n < count; ++n) found |= index[n] == i;
        return found;
    }
};

/// Particles in input order, with G = 1.
template <class Real>
struct PullBetween {
    ParticleViewOf<Real> particles;
    TypeGroups types;
    Softening softening;

    PMSIM_HD GravityOf<double> operator()(std::int64_t target, std::int64_t source) const {
        const Vec3d d = (particles.position.load(source) - particles.position.load(target))
                            .template as<double>();
        const double squared = pairSofteningSquared(square(softening.length[types.typeAt(target)]),
                                                    square(softening.length[types.typeAt(source)]));
        const Pull<double> pull = softening.kernel == SofteningKernel::Plummer
                                      ? softenedPull<SofteningKernel::Plummer>(d, squared)
                                      : softenedPull<SofteningKernel::Spline>(d, squared);
        const double mass = particles.massOf(source);
        if (source == target || mass == 0) return {};
        return GravityOf<double>{d * pull.strength, -pull.depth} * mass;
    }
};

template <class Real>
struct AddPullOfHeavy {
    PullBetween<Real> pull;
    HeavyBodies heavy;
    double gravitationalConstant;
    GravitySums<float> sums;

    PMSIM_HD void operator()(std::int64_t i) const {
        GravityOf<double> sum{};
        for (int n = 0; n < heavy.count; ++n)
            sum += pull(i, heavy.index[n]) * gravitationalConstant;
        sums.add(i, sum.as<float>(), sum.potential / 2);
    }
};

template <class Real>
struct PullOn {
    PullBetween<Real> pull;
    std::int64_t target;

    PMSIM_HD GravityOf<double> operator()(std::int64_t source) const {
        return pull(target, source);
    }
};

struct ReplaceSums {
    HeavyBodies heavy;
    std::array<GravityOf<double>, HeavyBodies::most> gravity;
    GravitySums<float> sums;

    PMSIM_HD void operator()(std::int64_t n) const {
        sums.store(heavy.index[n], gravity[n].as<float>(), gravity[n].potential / 2);
    }
};

}  // namespace pmsim::adaptive
