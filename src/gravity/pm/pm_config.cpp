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
    if (boundary == Boundary::Periodic) return cells;
    return {fftFriendlySizeFrom(2 * cells.x), fftFriendlySizeFrom(2 * cells.y),
            fftFriendlySizeFrom(2 * cells.z)};
}

MeshGeometry PmConfig::geometry() const {
    if (boundary == Boundary::Periodic) return MeshGeometry::periodicBox(cells, box);
    return MeshGeometry::isolated(cells, guardCells(), origin(), finestSpacing());
}

double deviceBytes(const PmConfig& config, std::int64_t /*particleCount*/) {
    // Fixed-point mass; the classic kernels add three forces.
    const double perCell = 8 + (config.kernel == PmKernel::Fused ? 0 : 12);
    // Potential, spectrum, FFT work area and, if isolated, the Green's function. The padding along
    // x is never stored, and the potential lacks that along y too.
    const double perPaddedCell = config.boundary == Boundary::Periodic ? 4 + 4 + 4 : 2 + 4 + 4 + 2;
    const Int3 lengths = config.transformLengths();
    return perCell * static_cast<double>(volume(config.cells)) +
           perPaddedCell * static_cast<double>(volume({config.cells.x, lengths.y, lengths.z}));
}

}  // namespace pmsim
