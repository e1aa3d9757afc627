#include "sim/output_mesh.hpp"

#include "cpu/cpu.hpp"
#include "observe/sample.hpp"

namespace pmsim {
namespace {

/// The particles, in single precision and as seen from `origin`, on that mesh.
Dynamics onPlainMesh(const Device& device, PmConfig mesh, const Snapshot& snapshot,
                     const Vec3d& origin) {
    Snapshot copy;
    copy.countByType = snapshot.countByType;
    copy.box = snapshot.box;
    auto& to = copy.particles.emplace<Particles<float>>(snapshot.size());
    std::visit(
        [&](const auto& from) {
#pragma omp parallel for
            for (std::size_t i = 0; i < from.size(); ++i) {
                to.mass[i] = static_cast<float>(from.mass[i]);
                to.position[i] =
                    (from.position[i].template as<double>() - origin).template as<float>();
                to.velocity[i] = {};
            }
        },
        snapshot.particles);
    mesh.centre = {};
    return device.isGpu() ? makeGpuDynamics(mesh, copy) : makeCpuDynamics(mesh, copy);
}

}  // namespace

PowerSpectrum powerSpectrumOn(const Device& device, const AdaptiveConfig& config,
                              const Snapshot& snapshot) {
    return onPlainMesh(device, config.outermost, snapshot, {}).periodicMesh->powerSpectrum();
}

DensityMesh densityOn(const Device& device, const AdaptiveConfig& config,
                      const Snapshot& snapshot) {
    const Vec3d origin =
        config.isPeriodic() || config.holdsStill ? config.outermost.centre : middleOf(snapshot);
    DensityMesh density =
        onPlainMesh(device, config.outermost, snapshot, origin).massMesh->density();
    density.origin += origin;
    return density;
}

}  // namespace pmsim
