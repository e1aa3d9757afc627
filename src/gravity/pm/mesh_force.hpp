#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "gravity/force.hpp"
#include "gravity/pm/mesh_access.hpp"
#include "gravity/pm/mesh_kernels.hpp"
#include "gravity/pm/solved_mesh.hpp"

namespace pmsim {

/// Gravity from one mesh, periodic or isolated. It takes particles whose unit of mass is their
/// quantum. Between calls the mass mesh is empty.
///
/// As a `Force` it stores the gravity on each particle. The integrators that work on the mesh
/// itself store none, and use its stages one by one.
template <class Backend>
class MeshForce final : public Force<float>, public MassMesh, public IsolatedMesh {
public:
    MeshForce(DeviceSystem<Backend, float>& system, const PmConfig& config)
        : system_(system),
          mesh_(config, system.particles.massUnit(), system.particles.ranks()),
          sweeper_(system.particles.masses().count) {
        Backend::forEach(particles().view().count, pm::Wrap{particles().view(), config.geometry()});
    }

    void update(double /*time*/) override {
        sort();
        deposit();
        solve();
        Gravity* gathered = onCloud();
        withSchemeAndStencil(config(), [&]<class Scheme, class Stencil>(Scheme, Stencil) {
            Backend::forEach(particles().view().count,
                             pm::Gather<Scheme, Stencil>{sweep(), gathered});
        });
    }

    void addTo(const GravitySums<float>& sums) override {
        Backend::forEach(particles().view().count, pm::Add{sweep(), onCloud(), sums});
        lap(Stage::Gather);
    }

    /// A box that is still uniform is limited by its mean density's free fall.
    void limitStep(StepLimits& limits) override {
        limits.resolution = std::max(config().finestSpacing(), config().softening);
        const double meanDensity = particles().masses().total / std::pow(config().box, 3);
        limits.acceleration +=
            std::sqrt(particles().ranks().largest(largestAccelerationSquared())) +
            4 * std::numbers::pi * config().gravitationalConstant * meanDensity * limits.resolution;
    }

    void moveTo(const PmConfig& moved) override {
        mesh_.moveTo(moved);
        update(0);
    }

    DensityMesh density() override {
        const std::int64_t count = volume(mesh_.slabs().ownPartOf(config().cells));
        const Vec3d spacing = config().spacing();
        ArrayOn<Backend, float> density(count);
        deposit();
        mesh_.collectMass();
        Backend::forEach(count,
                         pm::Density{mesh_.mass().data,
                                     particles().massUnit() / (spacing.x * spacing.y * spacing.z),
                                     density.data()});
        DensityMesh result{config().cells, config().origin(), spacing, HostArray<float>(count)};
        Backend::download(density.data(), density.size(), result.values.data());
        return result;
    }

    /// Brings each particle to the rank whose slab it is in, and to its tile there.
    void sort() {
        const Ranks& ranks = particles().ranks();
        const pm::Owner owner{particles().view().position, mesh_.geometry(), ranks.count()};
        if (!ranks.alone()) particles().migrate(owner);
        mesh_.setOverhang(0);
        const Tiling tiling = Tiling::of(mesh_.geometry(), sweeper_.policy().tileCells);
        const auto tileStarts = particles().sortBy(tiling).first(volume(tiling.tiles) + 1);
        particles().keepFirst(tileStarts.back());
        sweeper_.setChunks(planChunks(tileStarts, tiling, sweeper_.policy()));
        lap(Stage::Sort);
    }

    /// Adds the particles to the mass mesh.
    void deposit() { sweeper_.step(sweep()); }

    void solve() {
        mesh_.solve();
        lap(Stage::Solve);
    }

    /// A pass that moves nothing, and knows of no external potential.
    Sweep sweep() {
        return {config().assignment,
                config().gradientOrder,
                particles().view(),
                mesh_.geometry(),
                mesh_.potential(),
                mesh_.mass(),
                {},
                mesh_.totalQuanta(),
                static_cast<float>(config().gravitationalConstant * particles().massUnit()),
                {}};
    }

    [[nodiscard]] const PmConfig& config() const { return mesh_.config(); }
    SolvedMesh<Backend>& mesh() { return mesh_; }
    ParticleSet<Backend, float>& particles() { return system_.particles; }
    Backend::Sweeper& sweeper() { return sweeper_; }
    void lap(Stage stage) { system_.clock.lap(stage); }

private:
    /// The mesh's gravity on each particle's cloud.
    Gravity* onCloud() {
        if (std::ssize(onCloud_) < particles().view().count)
            onCloud_ = ArrayOn<Backend, Gravity>(particles().view().count);
        return onCloud_.data();
    }

    /// The nodes' accelerations bound the particles', and are known before any is gathered.
    double largestAccelerationSquared() {
        const Int3 guard = Int3{1, 1, 1} * config().guardCells();
        const IndexRange planes = mesh_.slabs().own().partOf({guard.x, config().innerCells().x});
        const Int3 first{static_cast<int>(planes.first), guard.y, guard.z};
        const Int3 end{static_cast<int>(planes.end()), config().cells.y - guard.y,
                       config().cells.z - guard.z};
        return withStencil(config().gradientOrder, [&]<class Stencil>(Stencil) {
            return particles().reducer()(
                volume(mesh_.geometry().cells),
                pm::SquaredAccelerationAtNode<Stencil>{mesh_.potential(),
                                                       mesh_.geometry().cellsPerLength, first, end},
                Largest{});
        });
    }

    DeviceSystem<Backend, float>& system_;
    SolvedMesh<Backend> mesh_;
    Backend::Sweeper sweeper_;
    ArrayOn<Backend, Gravity> onCloud_;
};

}  // namespace pmsim
