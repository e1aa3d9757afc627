// Puts particles, forces and an integrator together. Each backend compiles this once.
#pragma once

#include <memory>
#include <utility>

#include "gravity/adaptive/adaptive_force.hpp"
#include "gravity/direct/direct_force.hpp"
#include "gravity/gravity_config.hpp"
#include "gravity/pm/power_meter.hpp"
#include "integrate/classic_leapfrog.hpp"
#include "integrate/fused_leapfrog.hpp"
#include "integrate/integrator.hpp"
#include "integrate/leapfrog.hpp"
#include "models/lpt.hpp"

namespace pmsim {

/// Every force but the particles' own gravity.
template <class ForceReal, class Backend, class Real>
Forces<ForceReal> otherForces(DeviceSystem<Backend, Real>& system, const Snapshot& start,
                              double g) {
    Forces<ForceReal> forces;
    if (!start.external.empty()) {
        forces.push_back(
            std::make_unique<ExternalForce<Backend, Real, ForceReal>>(system, start, g));
    }
    return forces;
}

/// On a plain mesh, masses are in quanta, and the particles are sorted into tiles.
template <class Backend, class Real>
std::unique_ptr<DeviceSystem<Backend, Real>> makeSystem(const Snapshot& start, bool onPlainMesh) {
    const MassRange masses = massRangeOf(start);
    const auto placeLattice = [&](const ParticleViewOf<Real>& particles) {
        if constexpr (std::is_same_v<Real, float>)
            makeLattice<Backend>(start.lattice.value(), start.box.value(), start.ranks, particles);
    };
    return std::make_unique<DeviceSystem<Backend, Real>>(
        start, masses, onPlainMesh ? masses.quantum() : 1, !onPlainMesh, placeLattice);
}

template <class Backend, class Real, class ForceReal>
Dynamics makeDirectDynamics(const DirectConfig& config, const Snapshot& start) {
    auto system = makeSystem<Backend, Real>(start, false);
    const double g = config.gravitationalConstant;
    Forces<ForceReal> forces = otherForces<ForceReal>(*system, start, g);
    if (config.selfGravity) {
        forces.push_back(
            std::make_unique<DirectForce<Backend, Real, ForceReal>>(*system, config, start));
    }
    if (forces.empty()) {
        forces.push_back(
            std::make_unique<ExternalForce<Backend, Real, ForceReal>>(*system, start, g));
    }

    const bool fewBodies = system->particles.masses().isFewBodySystem();
    const StepLimits limits{leastPairSoftening(config.softening, start) == 0 || fewBodies, false,
                            config.softening.leastAboveZero()};
    return {std::make_unique<Leapfrog<Backend, Real, ForceReal>>(
        std::move(system), std::move(forces), limits, start.time, std::nullopt)};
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
    Forces<float> forces = otherForces<float>(*system, start, config.gravitationalConstant);
    if (forces.size() == (start.external.empty() ? 0 : 1)) {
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

    auto owned = std::make_unique<MeshForce<Backend>>(*system, config);
    MeshForce<Backend>& mesh = *owned;
    forces.insert(forces.begin(), std::move(owned));
    return withMesh(std::make_unique<Leapfrog<Backend, float>>(std::move(system), std::move(forces),
                                                               StepLimits{.addsBounds = true},
                                                               start.time, start.box),
                    mesh, mesh);
}

template <class Backend, class Real>
Dynamics makeAdaptiveDynamics(const AdaptiveConfig& config, const Snapshot& start) {
    auto system = makeSystem<Backend, Real>(start, false);
    Forces<float> forces =
        otherForces<float>(*system, start, config.outermost.gravitationalConstant);
    auto owned = std::make_unique<AdaptiveForce<Backend, Real>>(*system, config, start);
    Dynamics dynamics;
    dynamics.adaptiveMeshes = owned.get();
    forces.insert(forces.begin(), std::move(owned));
    dynamics.integrator = std::make_unique<Leapfrog<Backend, Real, float>>(
        std::move(system), std::move(forces), StepLimits{}, start.time, start.box);
    return dynamics;
}

/// A plain mesh needs particles in single precision.
template <class Backend>
Dynamics makeDynamicsOn(const GravityConfig& config, const Snapshot& start) {
    if (const auto* mesh = std::get_if<PmConfig>(&config))
        return makeMeshDynamics<Backend>(*mesh, start);
    const bool single = start.precision() == Precision::Single;
    if (const auto* adaptive = std::get_if<AdaptiveConfig>(&config)) {
        return single ? makeAdaptiveDynamics<Backend, float>(*adaptive, start)
                      : makeAdaptiveDynamics<Backend, double>(*adaptive, start);
    }
    const auto& direct = std::get<DirectConfig>(config);
    if (single) return makeDirectDynamics<Backend, float, float>(direct, start);
    return direct.mixed ? makeDirectDynamics<Backend, double, float>(direct, start)
                        : makeDirectDynamics<Backend, double, double>(direct, start);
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
