#include "gravity/pm/pm_config.hpp"

#include "fft/pencil_convolution.hpp"

namespace pmsim {

Vec3d PmConfig::spacing() const {
    if (boundary == Boundary::Isolated) return Vec3d{1, 1, 1} * finestSpacing();
    return {box / cells.x, box / cells.y, box / cells.z};
}

Vec3d PmConfig::sides() const {
    if (boundary == Boundary::Isolated) return innerCells().as<double>() * finestSpacing();
    return {box, box, box};
}

Vec3d PmConfig::origin() const {
    if (boundary == Boundary::Periodic) return {};
    return centre - cells.as<double>() * (finestSpacing() / 2);
}

Int3 PmConfig::transformLengths() const {
    if (boundary == Boundary::Periodic || level > 0) return cells;
    return {fftFriendlySizeFrom(2 * cells.x), fftFriendlySizeFrom(2 * cells.y),
            fftFriendlySizeFrom(2 * cells.z)};
}

MeshGeometry PmConfig::geometry() const {
    if (boundary == Boundary::Periodic) return MeshGeometry::periodicBox(cells, box);
    return MeshGeometry::isolated(cells, guardCells(), origin(), finestSpacing());
}

std::vector<PmConfig> PmConfig::meshes() const {
    const double shift = patchShift();
    std::vector<PmConfig> all{*this};
    PmConfig mesh = *this;
    mesh.nesting.patches.clear();
    for (const Patch& patch : nesting.patches) {
        const PmConfig& parent = all.at(patch.parent);
        mesh.level = parent.level + 1;
        mesh.cells = patch.cells;
        const double cell = std::ldexp(finestSpacing(), -mesh.level);
        const Int3 inner = mesh.innerCells();
        mesh.box = cell * std::max({inner.x, inner.y, inner.z});
        mesh.centre =
            parent.origin() + (patch.corner.as<double>() * 2.0 + patch.cells.as<double>() * 0.5 +
                               Vec3d{shift, shift, shift}) *
                                  cell;
        all.push_back(mesh);
    }
    return all;
}

double PmConfig::smallestCell() const {
    return meshes().back().finestSpacing();
}

double deviceBytes(const PmConfig& config, std::int64_t particleCount) {
    // Fixed-point mass; the classic kernels add three forces.
    const double perCell = 8 + (config.kernel == PmKernel::Fused ? 0 : 12);
    // Potential, spectrum, FFT work area and, if isolated, the Green's function. The padding along
    // x is never stored, and the potential lacks that along y too.
    const double perPaddedCell = config.boundary == Boundary::Periodic ? 4 + 4 + 4 : 2 + 4 + 4 + 2;
    const Int3 lengths = config.transformLengths();
    // Nested meshes store gravity at their nodes and particles. A patch has no padding.
    constexpr double perPatchCell = 8 + 4 + 4 + 4 + 2 + sizeof(Gravity);
    const double forNesting =
        !config.isNested()
            ? 0
            : perPatchCell * static_cast<double>(config.nesting.mostCells) +
                  sizeof(Gravity) * static_cast<double>(volume(config.cells) + 2 * particleCount) +
                  sizeof(double) * static_cast<double>(particleCount);
    return forNesting + perCell * static_cast<double>(volume(config.cells)) +
           perPaddedCell * static_cast<double>(volume({config.cells.x, lengths.y, lengths.z}));
}

}  // namespace pmsim
