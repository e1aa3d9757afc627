#include "models/assembly.hpp"

#include <algorithm>
#include <numbers>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "models/isotropic_sphere.hpp"
#include "models/recentre.hpp"
#include "models/warm_disc.hpp"

namespace pmsim {
namespace {

/// A quiet start places particles in rings of this many, alternately above and below the plane.
/// They have no momentum and no harmonic from m = 1 to 5.
constexpr std::int64_t quietRing = 6;

/// Of the mass. Every hot disc has a little at its very centre.
constexpr double mostTooHot = 0.02;
constexpr double mostWithoutOrbits = 0.002;

RadialGrid gridFor(const GalaxyModel& model) {
    std::vector<double> scales;
    if (model.disc) scales = {model.disc->scaleHeight, model.disc->scaleLength};
    for (const auto& sphere : {model.halo, model.bulge}) {
        if (!sphere) continue;
        scales.push_back(
            std::min(sphere->scaleRadius, sphere->truncation.value_or(sphere->scaleRadius)));
    }
    return RadialGrid::around(std::ranges::min(scales), std::ranges::max(scales));
}

ExternalPotential rigid(const SphereModel& sphere) {
    return {.shape = std::string(nameOf(sphereProfileNames, sphere.profile)),
            .parameters = {sphere.mass, sphere.scaleRadius, sphere.concentration},
            .partOfModel = true};
}

/// Fills in the particles of one type.
struct Sampler {
    Snapshot& snapshot;
    bool quiet;
    std::uint64_t seed;
    std::uint64_t number;

    template <class Component>
    void operator()(int type, const Component& component) const {
        auto& particles = std::get<Particles<float>>(snapshot.particles);
        const IndexRange held = snapshot.ofType(type).partOf(snapshot.held());
        const std::int64_t first = snapshot.ofType(type).first - snapshot.firstHeld;
        const auto count = static_cast<std::int64_t>(snapshot.countByType[type]);
        const auto mass = static_cast<float>(component.mass() / static_cast<double>(count));
        const std::int64_t ring = quiet ? quietRing : 1;

#pragma omp parallel for schedule(static)
        for (std::int64_t start = held.first / ring * ring; start < held.end(); start += ring) {
            RandomStream random(seed, start, number * particleTypeCount + type);
            const auto size = static_cast<int>(std::min(ring, count - start));
            const double u = random.uniform();
            PhasePoint point = component.draw(
                quiet ? (static_cast<double>(start) + u * size) / static_cast<double>(count) : u,
                random);
            for (int copy = 0; copy < size; ++copy) {
                if (copy > 0) point = nextInRing(point, size);
                if (!held.contains(start + copy)) continue;
                const std::size_t i = first + start + copy;
                particles.mass[i] = mass;
                particles.position[i] = point.position.as<float>();
                particles.velocity[i] = point.velocity.as<float>();
            }
        }
    }

    static PhasePoint nextInRing(const PhasePoint& point, int size) {
        Rotation turnAndMirror = Rotation::aboutZ(2 * std::numbers::pi / size);
        turnAndMirror.z.z = -1;
        return point.turned(turnAndMirror);
    }
};

}  // namespace

Snapshot makeGalaxy(const GalaxyModel& model, const Units& units, std::uint64_t seed,
                    std::uint64_t number, const Ranks& ranks) {
    const std::array spheres{std::pair(haloType, model.halo), std::pair(bulgeType, model.bulge)};
    const RadialGrid grid = gridFor(model);
    Snapshot snapshot;
    snapshot.ranks = ranks;
    snapshot.units = units;
    MassProfile total;
    for (const auto& [type, sphere] : spheres) {
        if (!sphere) continue;
        total.add(MassProfile::of(SphereDensity(*sphere), grid));
        snapshot.countByType[type] = sphere->count;
        if (sphere->isRigid()) snapshot.external.push_back(rigid(*sphere));
    }
    if (model.disc) snapshot.countByType[discType] = model.disc->count;
    auto& particles = snapshot.allocate<float>(snapshot.ofType(particleTypeCount - 1).end());
    const Sampler sample{snapshot, model.quietStart, seed, number};

    if (model.disc) {
        const WarmDisc disc(*model.disc, total, grid, units.gravitationalConstant);
        if (disc.impossibleShare() > mostTooHot) {
            throw InputError(
                "{:.0f}% of the disc is too hot for gravity to hold. Lower toomre_q, "
                "or add a bulge or halo.",
                100 * disc.impossibleShare());
        }
        sample(discType, disc);
        total.add(MassProfile::of(*model.disc, grid));
    }
    for (const auto& [type, sphere] : spheres) {
        if (!sphere || sphere->isRigid()) continue;
        const IsotropicSphere component(SphereDensity(*sphere), total, grid,
                                        units.gravitationalConstant);
        if (component.impossibleShare() > mostWithoutOrbits) {
            throw InputError(
                "the {} has no isotropic equilibrium: its core lies in another component's cusp. "
                "Give it the profile hernquist, or a smaller scale_radius.",
                type == haloType ? "halo" : "bulge");
        }
        sample(type, component);
    }
    shiftMeanTo(particles.velocity, particles.mass, {}, ranks);
    return snapshot;
}

}  // namespace pmsim
