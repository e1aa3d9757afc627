// Puts particles, forces and an integrator together. Each backend compiles this once.
#pragma once

#include <memory>
#include <utility>

#include "gravity/direct/direct_force.hpp"
#include "gravity/gravity_config.hpp"
#include "gravity/nested/nested_force.hpp"
#include "gravity/pm/power_meter.hpp"
#include "integrate/classic_leapfrog.hpp"
#include "integrate/fused_leapfrog.hpp"
#include "integrate/integrator.hpp"
#include "integrate/leapfrog.hpp"
#include "models/lpt.hpp"

namespace pmsim {

/// Every force but the particles' own gravity.
template <class Backend, class Real>
Forces<Real> otherForces(DeviceSystem<Backend, Real>& system, const Snapshot& start, double g) {
    Forces<Real> forces;
    if (!start.external.empty())
        forces.push_back(std::make_unique<ExternalForce<Backend, Real>>(system, start, g));
    return forces;
}

template <class Backend, class Real>
std::unique_ptr<DeviceSystem<Backend, Real>> makeSystem(const Snapshot& start, bool inQuanta) {
    const MassRange masses = massRangeOf(start);
    const auto placeLattice = [&](const ParticleViewOf<Real>& particles) {
        if constexpr (std::is_same_v<Real, float>)
            makeLattice<Backend>(start.lattice.value(), start.box.value(), start.ranks, particles);
    };
    return std::make_unique<DeviceSystem<Backend, Real>>(
        start, masses, inQuanta ? masses.quantum() : 1, placeLattice);
}

template <class Backend, class Real>
Dynamics makeDirectDynamics(const DirectConfig& config, const Snapshot& start) {
    auto system = makeSystem<Backend, Real>(start, false);
    const double g = config.gravitationalConstant;
    Forces<Real> forces = otherForces(*system, start, g);
    if (config.selfGravity)
        forces.push_back(std::make_unique<DirectForce<Backend, Real>>(*system, config, start));
    if (forces.empty())
        forces.push_back(std::make_unique<ExternalForce<Backend, Real>>(*system, start, g));

    const bool fewBodies = system->particles.masses().isFewBodySystem();
    const StepLimits limits{config.softening == 0 || fewBodies, false, config.softening};
    return {std::make_unique<Leapfrog<Backend, Real>>(std::move(system), std::move(forces), limits,
                                                      start)};
}

template <class Backend>
Dynamics withMesh(std::unique_ptr<Integrator> integrator, MeshForce<Backend>& force,
                  IsolatedMesh& mover) {
    if (force.config().boundary == Boundary::Isolated)
        return {std::move(integrator), &force, &mover};
    return {std::move(integrator), &force, nullptr, std::make_unique<PowerMeter<Backend>>(force)};
}

/// The integrators that work on the mesh itself know of no force but it and the external ones.
template <class Backend>
Dynamics makeMeshDynamics(const PmConfig& config, const Snapshot& start) {
    auto system = makeSystem<Backend, float>(start, true);
    Forces<float> forces = otherForces(*system, start, config.gravitationalConstant);
    if (!config.isNested() && forces.size() == (start.external.empty() ? 0 : 1)) {
        std::unique_ptr<MeshLeapfrog<Backend>> leapfrog;
        if (config.kernel == PmKernel::Fused) {
            leapfrog = std::make_unique<FusedLeapfrog<Backend>>(std::move(system), config, start);
        } else {
            withSchemeAndStencil(config, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
                leapfrog = std::make_unique<ClassicLeapfrog<Backend, Scheme, Stencil>>(
                    std::move(system), config, start);
            });
        }
        MeshLeapfrog<Backend>& mover = *leapfrog;
        return withMesh(std::move(leapfrog), mover.force(), mover);
    }

    std::unique_ptr<MeshForce<Backend>> owned =
        config.isNested() ? std::make_unique<NestedForce<Backend>>(*system, config)
                          : std::make_unique<MeshForce<Backend>>(*system, config);
    MeshForce<Backend>& mesh = *owned;
    forces.insert(forces.begin(), std::move(owned));
    return withMesh(
        std::make_unique<Leapfrog<Backend, float>>(std::move(system), std::move(forces),
                                                   StepLimits{.addsBounds = true}, start),
        mesh, mesh);
}

/// A mesh needs particles in single precision.
template <class Backend>
Dynamics makeDynamicsOn(const GravityConfig& config, const Snapshot& start) {
    if (const auto* mesh = std::get_if<PmConfig>(&config))
        return makeMeshDynamics<Backend>(*mesh, start);
    const auto& direct = std::get<DirectConfig>(config);
    return start.precision() == Precision::Single
               ? makeDirectDynamics<Backend, float>(direct, start)
               : makeDirectDynamics<Backend, double>(direct, start);
}

/// Gives a snapshot the particles of its lattice.
template <class Backend>
void realiseLatticeOn(Snapshot& snapshot) {
    const auto system = makeSystem<Backend, float>(snapshot, true);
    const ParticleView& particles = system->particles.view();
    Backend::forEach(particles.count,
                     pm::Wrap{particles, MeshGeometry::periodicBox({}, snapshot.box.value())});
    system->particles.download(snapshot);
}

}  // namespace pmsim
