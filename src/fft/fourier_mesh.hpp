#pragma once

#include <cstdint>

#include "core/complex.hpp"
#include "physics/mesh.hpp"

namespace pmsim {

/// The signed wavenumber of the mode `index` of `count`.
PMSIM_HD int wavenumberOf(int index, int count) {
    return 2 * index > count ? index - count : index;
}

/// The node of a dense mesh that comes `index`-th in memory.
PMSIM_HD Int3 nodeOf(std::int64_t index, const Int3& extent) {
    const auto row = static_cast<int>(index / extent.z);
    return {row / extent.y, row % extent.y, static_cast<int>(index - std::int64_t{row} * extent.z)};
}

/// A real mesh, or in the same memory its modes with kz >= 0. A `RealFft` lays it out.
struct FourierMesh {
    Int3 cells;      ///< Of the whole mesh.
    int firstPlane;  ///< Of those held here, from which nodes and modes are counted.
    MeshView<Complex> modes;

    [[nodiscard]] PMSIM_HD MeshView<float> real() const {
        return {reinterpret_cast<float*>(modes.data),
                {modes.cells.x, cells.y, cells.z},
                2 * modes.rowStride,
                2 * modes.planeStride};
    }

    [[nodiscard]] PMSIM_HD Int3 wavevectorOf(const Int3& mode) const {
        return {wavenumberOf(firstPlane + mode.x, cells.x), wavenumberOf(mode.y, cells.y), mode.z};
    }
};

}  // namespace pmsim
