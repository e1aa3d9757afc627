#pragma once

#include <array>
#include <cstdint>

#include "gravity/classic/classic_kernels.hpp"
#include "integrate/mesh_leapfrog.hpp"

namespace pmsim {

/// The classic step, stage by stage, with the force and velocity stages done as pm0 to pm4 do.
/// Particles stay in input order, and every variant gives the same bits as the fused sweep.
template <class Backend, class Scheme, class Stencil>
class ClassicLeapfrog final : public MeshLeapfrog<Backend> {
public:
    ClassicLeapfrog(std::unique_ptr<DeviceSystem<Backend, float>> system, const PmConfig& config,
                    const Snapshot& start)
        : MeshLeapfrog<Backend>(std::move(system), config, start),
          count_(static_cast<std::int64_t>(start.size())),
          cellIndex_(classic::usesCellIndex<Scheme> ? count_ : 0) {
        for (int axis = 0; axis < 3; ++axis) {
            if (kernel() != PmKernel::Pm0)
                forceMesh_[axis] = ArrayOn<Backend, float>(volume(config.cells));
            if (forceOnHost()) host_.force[axis].resize(volume(config.cells));
        }
        force().sweeper().setChunks(
            planUnsortedChunks(static_cast<std::uint32_t>(count_), force().sweeper().policy()));
        solveAfresh();
    }

private:
    using MeshLeapfrog<Backend>::force;

    const PmConfig& config() { return force().config(); }
    PmKernel kernel() { return config().kernel; }
    bool forceOnHost() { return kernel() == PmKernel::Pm0 || kernel() == PmKernel::Pm1; }

    void solveAfresh() override {
        deposit();
        force().solve();
    }

    void leapAndSolve(const Leap<float>& leap) override {
        const Sweep device = this->sweepOf(leap);
        if (forceOnHost()) {
            computeForceOnHost(device);
        } else {
            computeForceOnDevice(device);
        }
        if (kernel() == PmKernel::Pm0) {
            updateVelocityOnHost(device);
        } else {
            updateVelocityOnDevice(device);
        }
        launchPerParticle(classic::Drift{device.particles, device.mesh, leap});
        force().lap(Stage::Drift);
        deposit();
        force().solve();
    }

    void deposit() {
        const Sweep device = force().sweep();
        launchPerParticle(classic::Deposit<Scheme>{device.particles, device.mesh, device.mass,
                                                   cellIndex_.data()});
        force().lap(Stage::Deposit);
    }

    /// pm0 and pm1: plain serial loops over a copy of the potential.
    void computeForceOnHost(const Sweep& device) {
        const Int3 cells = device.mesh.cells;
        MeshView<const float> potential = device.potential;
        potential.data =
            fetch(potential.data, potential.offset(cells - Int3{1, 1, 1}) + 1, host_.potential);
        force().lap(Stage::Transfer);

        for (int axis = 0; axis < 3; ++axis) {
            const auto component = forceComponent(potential, host_.force[axis].data(), axis);
            for (int x = 0; x < cells.x; ++x) {
                for (int y = 0; y < cells.y; ++y) {
                    for (int z = 0; z < cells.z; ++z) component({x, y, z});
                }
            }
            force().lap(forceStages[axis]);
        }

        if (kernel() == PmKernel::Pm0) return;
        for (int axis = 0; axis < 3; ++axis)
            Backend::upload(host_.force[axis].data(), volume(cells), forceMesh_[axis].data());
        force().lap(Stage::Transfer);
    }

    /// pm2 to pm4: one kernel per axis.
    void computeForceOnDevice(const Sweep& device) {
        constexpr int z = 2;
        for (int axis = 0; axis < 3; ++axis) {
            const auto component = forceComponent(device.potential, forceMesh_[axis].data(), axis);
            const classic::LineMapping line{.cells = device.mesh.cells,
                                            .axis = kernel() == PmKernel::Pm4 ? z : axis};
            const bool shared =
                axis == z ? kernel() != PmKernel::Pm2 : kernel() == PmKernel::Pm3bis;
            if (shared) {
                launch(classic::SharedForceKernel<Stencil>{component, line});
            } else {
                launch(classic::GlobalForceKernel<Stencil>{component, line});
            }
            force().lap(forceStages[axis]);
        }
    }

    /// pm0: a serial loop per axis, whose result is copied to the device.
    void updateVelocityOnHost(const Sweep& device) {
        Sweep host = device;
        fetch(cellIndex_.data(), cellIndex_.size(), host_.cellIndex);
        host.quantaInMesh = fetch(device.quantaInMesh, 1, host_.quantaInMesh);
        const bool needsPositions = !classic::usesCellIndex<Scheme> || !device.isPlain();
        for (int axis = 0; axis < 3 && needsPositions; ++axis) {
            host.particles.position.column[axis] =
                fetch(device.particles.position.column[axis], count_, host_.position[axis]);
        }
        host.potential.data = host_.potential.data();
        for (int axis = 0; axis < 3; ++axis) {
            float* deviceVelocity = device.particles.velocity.column[axis];
            float* velocity = fetch(deviceVelocity, count_, host_.velocity);
            force().lap(Stage::Transfer);

            const classic::VelocityUpdate<Scheme, Stencil> update{
                host, host_.cellIndex.data(), velocity, dense(host_.force[axis].data()), axis};
            for (std::int64_t i = 0; i < count_; ++i) update(i);
            force().lap(velocityStages[axis]);

            Backend::upload(velocity, count_, deviceVelocity);
        }
        force().lap(Stage::Transfer);
    }

    /// pm1 to pm4: one thread per particle, one launch per axis.
    void updateVelocityOnDevice(const Sweep& device) {
        for (int axis = 0; axis < 3; ++axis) {
            launchPerParticle(classic::VelocityUpdate<Scheme, Stencil>{
                device, cellIndex_.data(), device.particles.velocity.column[axis],
                dense(forceMesh_[axis].data()), axis});
            force().lap(velocityStages[axis]);
        }
    }

    MeshView<float> dense(float* values) { return MeshView<float>::dense(values, config().cells); }

    classic::ForceComponent<Stencil> forceComponent(const MeshView<const float>& potential,
                                                    float* values, int axis) {
        return {potential, dense(values), axis, config().geometry().cellsPerLength[axis]};
    }

    template <class T>
    static T* fetch(const T* device, std::size_t count, HostArray<T>& copy) {
        copy.resize(count);
        Backend::download(device, count, copy.data());
        return copy.data();
    }

    template <class Kernel>
    void launch(const Kernel& blockKernel) {
        Backend::launch(blockKernel, blockKernel.shape(config().blockSize));
    }

    template <class Body>
    void launchPerParticle(const Body& body) {
        launch(OneThreadEach<Body>{count_, body});
    }

    /// What pm0 and pm1 keep on the host.
    struct HostCopies {
        HostArray<float> potential;
        std::array<HostArray<float>, 3> force;
        std::array<HostArray<float>, 3> position;
        HostArray<float> velocity;
        HostArray<float> quantaInMesh;
        HostArray<std::int64_t> cellIndex;
    };

    std::int64_t count_;
    ArrayOn<Backend, std::int64_t> cellIndex_;
    std::array<ArrayOn<Backend, float>, 3> forceMesh_;
    HostCopies host_;
};

}  // namespace pmsim
