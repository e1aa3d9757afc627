// A profile gives the radius that encloses a mass, the depth psi = -phi of the potential, and the
// distribution function, up to a constant, of the binding energy psi - v^2 / 2.
#include "models/models.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/random.hpp"
#include "models/recentre.hpp"

namespace pmsim {
namespace {

struct Plummer {
    static double radiusEnclosing(double mass) {
        return 1 / std::sqrt(std::expm1(-2 * std::log(mass) / 3));
    }
    static double depth(double radius) { return 1 / std::hypot(1.0, radius); }
    static double distribution(double energy) {
        return energy * energy * energy * std::sqrt(energy);
    }
};

/// Hernquist (1990), equation 17.
struct Hernquist {
    static double radiusEnclosing(double mass) { return (std::sqrt(mass) + mass) / (1 - mass); }
    static double depth(double radius) { return 1 / (1 + radius); }
    static double distribution(double energy) {
        const double q = std::sqrt(energy);
        // Far out the terms cancel to the fifth power of q, so take that term of the series.
        if (q < 0.01) return 128.0 / 5 * energy * energy * q;
        const double root = std::sqrt(1 - energy);
        return (3 * std::asin(q) + q * root * (1 - 2 * energy) * (8 * energy * (energy - 1) - 3)) /
               ((1 - energy) * (1 - energy) * root);
    }
};

/// Draws from v^2 f(depth - v^2 / 2) by rejection. f falls with the speed, so its value at the
/// slow edge of a shell of velocity space bounds the shell. Shells shrink geometrically toward
/// zero, which keeps the bound tight in a cusp.
template <class Profile>
double drawSpeed(double depth, RandomStream& random) {
    constexpr int shells = 14;
    const auto f = [&](double speed) {
        return Profile::distribution(std::max(depth - speed * speed / 2, 0.0));
    };
    const auto cube = [](double x) { return x * x * x; };

    std::array<double, shells + 1> edge{};
    edge.back() = std::sqrt(2 * depth);
    for (int n = shells - 1; n > 0; --n) edge[n] = edge[n + 1] / 1.6;
    std::array<double, shells> bound{};
    std::array<double, shells> cumulative{};
    double total = 0;
    for (int n = 0; n < shells; ++n) {
        bound[n] = f(edge[n]);
        cumulative[n] = total += bound[n] * (cube(edge[n + 1]) - cube(edge[n]));
    }
    while (true) {
        const auto n =
            std::ranges::lower_bound(cumulative, total * random.uniform()) - cumulative.begin();
        const double speed =
            std::cbrt(std::lerp(cube(edge[n]), cube(edge[n + 1]), random.uniform()));
        if (random.uniform() * bound[n] <= f(speed)) return speed;
    }
}

template <class Profile>
Snapshot makeSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks) {
    Snapshot snapshot;
    snapshot.ranks = ranks;
    auto& particles = snapshot.allocate<float>(count);
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < particles.size(); ++i) {
        RandomStream random(seed, snapshot.firstHeld + i);
        const double radius = Profile::radiusEnclosing(random.uniform());
        const double speed = drawSpeed<Profile>(Profile::depth(radius), random);
        particles.mass[i] = static_cast<float>(1 / static_cast<double>(count));
        particles.position[i] = (random.direction() * radius).as<float>();
        particles.velocity[i] = (random.direction() * speed).as<float>();
    }
    shiftMeanTo(particles.velocity, particles.mass, {}, ranks);
    snapshot.countByType[haloType] = count;
    return snapshot;
}

}  // namespace

Snapshot makePlummerSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks) {
    Snapshot snapshot = makeSphere<Plummer>(count, seed, ranks);
    auto& particles = std::get<Particles<float>>(snapshot.particles);
    shiftMeanTo(particles.position, particles.mass, {}, ranks);
    return snapshot;
}

Snapshot makeHernquistSphere(std::int64_t count, std::uint64_t seed, const Ranks& ranks) {
    return makeSphere<Hernquist>(count, seed, ranks);
}

}  // namespace pmsim
