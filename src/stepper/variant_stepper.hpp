#pragma once

#include <array>
#include <cstdint>

#include "stepper/mesh_stepper.hpp"
#include "stepper/variant_kernels.hpp"

namespace pmsim {

/// The classic step, stage by stage, with the force and velocity stages done as pm0 to pm4 do.
/// Particles stay in input order, and every variant gives the same bits as the fused stepper.
template <class Backend, class Scheme, class Stencil>
class VariantStepper final : public MeshStepper<Backend> {
public:
    VariantStepper(const PmConfig& config, const Snapshot& start)
        : MeshStepper<Backend>(config, start),
          count_(static_cast<std::int64_t>(start.size())),
          cellIndex_(variants::usesCellIndex<Scheme> ? count_ : 0) {
        for (int axis = 0; axis < 3; ++axis) {
            if (kernel() != PmKernel::Pm0) force_[axis] = Array<float>(volume(config.cells));
            if (forceOnHost()) host_.force[axis].resize(volume(config.cells));
        }
        this->sweeper().setChunks(
            planUnsortedChunks(static_cast<std::uint32_t>(count_), this->sweeper().policy()));
        startAfresh();
    }

private:
    template <class T>
    using Array = Backend::template Array<T>;

    [[nodiscard]] PmKernel kernel() const { return this->config().kernel; }
    [[nodiscard]] bool forceOnHost() const {
        return kernel() == PmKernel::Pm0 || kernel() == PmKernel::Pm1;
    }

    void startAfresh() override {
        deposit();
        this->solve();
    }

    void leapAndSolve(const Leap<float>& leap) override {
        const Sweep device = this->sweep(leap);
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
        launchPerParticle(variants::Drift{device.particles, device.mesh, leap});
        this->clock().lap(Stage::Drift);
        deposit();
        this->solve();
    }

    void deposit() override {
        const Sweep device = this->sweep({});
        launchPerParticle(variants::Deposit<Scheme>{device.particles, device.mesh, device.mass,
                                                    cellIndex_.data()});
        this->clock().lap(Stage::Deposit);
    }

    /// pm0 and pm1: plain serial loops over a copy of the potential.
    void computeForceOnHost(const Sweep& device) {
        const Int3 cells = device.mesh.cells;
        MeshView<const float> potential = device.potential;
        potential.data =
            fetch(potential.data, potential.offset(cells - Int3{1, 1, 1}) + 1, host_.potential);
        this->clock().lap(Stage::Transfer);

        for (int axis = 0; axis < 3; ++axis) {
            const auto component = forceComponent(potential, host_.force[axis].data(), axis);
            for (int x = 0; x < cells.x; ++x) {
                for (int y = 0; y < cells.y; ++y) {
                    for (int z = 0; z < cells.z; ++z) component({x, y, z});
                }
            }
            this->clock().lap(forceStages[axis]);
        }

        if (kernel() == PmKernel::Pm0) return;
        for (int axis = 0; axis < 3; ++axis) {
            Backend::upload(host_.force[axis].data(), volume(cells), force_[axis].data());
        }
        this->clock().lap(Stage::Transfer);
    }

    /// pm2 to pm4: one kernel per axis.
    void computeForceOnDevice(const Sweep& device) {
        constexpr int z = 2;
        for (int axis = 0; axis < 3; ++axis) {
            const auto component = forceComponent(device.potential, force_[axis].data(), axis);
            const variants::LineMapping line{.cells = device.mesh.cells,
                                             .axis = kernel() == PmKernel::Pm4 ? z : axis};
            const bool shared =
                axis == z ? kernel() != PmKernel::Pm2 : kernel() == PmKernel::Pm3bis;
            if (shared) {
                launch(variants::SharedForceKernel<Stencil>{component, line});
            } else {
                launch(variants::GlobalForceKernel<Stencil>{component, line});
            }
            this->clock().lap(forceStages[axis]);
        }
    }

    /// pm0: a serial loop per axis, whose result is copied to the device.
    void updateVelocityOnHost(const Sweep& device) {
        Sweep host = device;
        fetch(cellIndex_.data(), cellIndex_.size(), host_.cellIndex);
        host.quantaInMesh = fetch(device.quantaInMesh, 1, host_.quantaInMesh);
        const bool needsPositions = !variants::usesCellIndex<Scheme> || !device.isPlain();
        for (int axis = 0; axis < 3 && needsPositions; ++axis) {
            host.particles.position.column[axis] =
                fetch(device.particles.position.column[axis], count_, host_.position[axis]);
        }
        host.potential.data = host_.potential.data();
        for (int axis = 0; axis < 3; ++axis) {
            float* deviceVelocity = device.particles.velocity.column[axis];
            float* velocity = fetch(deviceVelocity, count_, host_.velocity);
            this->clock().lap(Stage::Transfer);

            const variants::VelocityUpdate<Scheme, Stencil> update{
                host, host_.cellIndex.data(), velocity, dense(host_.force[axis].data()), axis};
            for (std::int64_t i = 0; i < count_; ++i) update(i);
            this->clock().lap(velocityStages[axis]);

            Backend::upload(velocity, count_, deviceVelocity);
        }
        this->clock().lap(Stage::Transfer);
    }

    /// pm1 to pm4: one thread per particle, one launch per axis.
    void updateVelocityOnDevice(const Sweep& device) {
        for (int axis = 0; axis < 3; ++axis) {
            launchPerParticle(variants::VelocityUpdate<Scheme, Stencil>{
                device, cellIndex_.data(), device.particles.velocity.column[axis],
                dense(force_[axis].data()), axis});
            this->clock().lap(velocityStages[axis]);
        }
    }

    MeshView<float> dense(float* values) const {
        return MeshView<float>::dense(values, this->config().cells);
    }

    variants::ForceComponent<Stencil> forceComponent(const MeshView<const float>& potential,
                                                     float* force, int axis) const {
        return {potential, dense(force), axis, this->config().geometry().cellsPerLength[axis]};
    }

    template <class T>
    static T* fetch(const T* device, std::size_t count, HostArray<T>& copy) {
        copy.resize(count);
        Backend::download(device, count, copy.data());
        return copy.data();
    }

    template <class Kernel>
    void launch(const Kernel& blockKernel) const {
        Backend::launch(blockKernel, blockKernel.shape(this->config().blockSize));
    }

    template <class Body>
    void launchPerParticle(const Body& body) const {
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
    Array<std::int64_t> cellIndex_;
    std::array<Array<float>, 3> force_;
    HostCopies host_;
};

}  // namespace pmsim
