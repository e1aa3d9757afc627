// Cell (i, j, k) of a mesh covers [i h, (i + 1) h) x ... from its origin. Its sample (a "node")
// sits at the cell's centre, and z varies fastest in memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// With fewer cells, the widest stencil would wrap round the box more than once.
inline constexpr int minCellsPerSide = 4;
inline constexpr int maxCellsPerSide = 16384;

/// The periodic cube [0, side)^3 cut into cells, in the single precision that kernels work in.
struct PeriodicGeometry {
    Int3 cells;
    Vec3f cellsPerLength;
    float side;
    float inverseSide;

    [[nodiscard]] PMSIM_HD Vec3f coordinatesOf(const Vec3f& position) const {
        return productOf(position, cellsPerLength);
    }

    [[nodiscard]] PMSIM_HD static bool holds(const Vec3f& /*position*/) { return true; }

    /// The periodic image of `x` in [0, side). A coordinate that is inside is left as it is.
    [[nodiscard]] PMSIM_HD float wrap(float x) const {
        float image = x - side * std::floor(x * inverseSide);
        image = image < 0 ? image + side : image;
        image = image >= side ? image - side : image;
        // Even NaN or a number too large to wrap must give a cell inside the mesh.
        image = image < side ? image : 0;
        return image > 0 ? image : 0;
    }

    [[nodiscard]] PMSIM_HD Vec3f wrap(const Vec3f& position) const {
#ifdef __CUDA_ARCH__  // A branch pays on the GPU, and would keep the CPU from using SIMD.
        if (position.x > 0 && position.y > 0 && position.z > 0 && position.x < side &&
            position.y < side && position.z < side) {
            return position;
        }
#endif
        return {wrap(position.x), wrap(position.y), wrap(position.z)};
    }
};

/// One rank's planes of x, out of the whole mesh's `period`. It stores its own first, then ghost
/// copies of those above them, and last of those below. So kernels can treat them as a periodic
/// mesh.
struct Slab {
    int period = 0;  ///< 0 for a mesh that is whole.
    int owned = 0;
    int stored = 0;
    int farthest = 0;        ///< The plane half way round the mesh from the slab.
    int farthestOffset = 0;  ///< How far that is from the first plane owned; negative.

    [[nodiscard]] PMSIM_HD bool isCut() const { return period != 0; }

    /// A plane of the whole mesh, counted from the first one owned.
    [[nodiscard]] PMSIM_HD int offsetOf(int plane) const {
        const int above = plane - farthest;
        return (above < 0 ? above + period : above) + farthestOffset;
    }

    /// Where that plane is stored. One beyond the ghosts gets a wrong place, but a safe one.
    [[nodiscard]] PMSIM_HD int placeOf(int plane) const {
        const int offset = offsetOf(plane);
        return std::max(std::min(offset < 0 ? offset + stored : offset, stored - 1), 0);
    }
};

/// A mesh of either boundary. For a periodic one it gives the same bits as its base, which is
/// there for kernels that cannot spare the instructions.
struct MeshGeometry : PeriodicGeometry {
    bool periodic;
    Vec3f origin;
    float lowest;  ///< The coordinates, in cells, between which the mesh gives whole forces.
    Vec3f highest;
    Slab slab{};  ///< If it is cut, `cells` counts the planes stored.

    static MeshGeometry periodicBox(const Int3& cells, double side) {
        return {{cells, (cells.as<double>() * (1 / side)).as<float>(), static_cast<float>(side),
                 static_cast<float>(1 / side)},
                true,
                {},
                0,
                (cells + Int3{1, 1, 1}).as<float>()};
    }

    static MeshGeometry isolated(const Int3& cells, int guard, const Vec3d& origin,
                                 double spacing) {
        return {{cells, Vec3f{1, 1, 1} * static_cast<float>(1 / spacing), 0, 0},
                false,
                origin.as<float>(),
                static_cast<float>(guard),
                (cells - Int3{guard, guard, guard}).as<float>()};
    }

    /// In cells, of the nearest point at which the mesh gives whole forces.
    [[nodiscard]] PMSIM_HD Vec3f coordinatesOf(const Vec3f& position) const {
        const Vec3f u = unboundedCoordinatesOf(position);
        return {clamped(u.x, lowest, highest.x), clamped(u.y, lowest, highest.y),
                clamped(u.z, lowest, highest.z)};
    }

    [[nodiscard]] PMSIM_HD bool holds(const Vec3f& position) const {
        const Vec3f over = unboundedCoordinatesOf(position) - coordinatesOf(position);
        return dot(over, over) == 0;
    }

    /// The way from that nearest point to `position`, on a mesh of cubic cells.
    [[nodiscard]] PMSIM_HD Vec3f overshootOf(const Vec3f& position) const {
        return (unboundedCoordinatesOf(position) - coordinatesOf(position)) *
               (1 / cellsPerLength.x);
    }

    [[nodiscard]] PMSIM_HD Vec3f wrap(const Vec3f& position) const {
        return periodic ? PeriodicGeometry::wrap(position) : position;
    }

    /// What angular momentum is taken about: the centre of a periodic box, or else zero.
    [[nodiscard]] PMSIM_HD Vec3f pivot() const { return {side / 2, side / 2, side / 2}; }

private:
    [[nodiscard]] PMSIM_HD Vec3f unboundedCoordinatesOf(const Vec3f& position) const {
        return PeriodicGeometry::coordinatesOf(position - origin);
    }
};

/// Wraps an index in [-count, 2 count) into [0, count).
PMSIM_HD int wrapNearIndex(int index, int count) {
    index = index < 0 ? index + count : index;
    return index >= count ? index - count : index;
}

/// Wraps an index that is at most a few periods away into [0, count), without a division.
PMSIM_HD int wrapIndex(int index, int count) {
    while (static_cast<unsigned>(index) >= static_cast<unsigned>(count)) {
        index = wrapNearIndex(index, count);
    }
    return index;
}

/// One value per node, in memory that someone else owns. Rows and planes may be padded.
template <class T>
struct MeshView {
    T* data;
    Int3 cells;
    std::int64_t rowStride;
    std::int64_t planeStride;

    static MeshView dense(T* data, const Int3& cells) {
        return {data, cells, cells.z, std::int64_t{cells.y} * cells.z};
    }

    [[nodiscard]] PMSIM_HD std::int64_t offset(const Int3& node) const {
        return node.x * planeStride + node.y * rowStride + node.z;
    }

    /// The offset of a node that may lie up to one period outside the mesh.
    [[nodiscard]] PMSIM_HD std::int64_t periodicOffset(const Int3& node) const {
        return offset({wrapNearIndex(node.x, cells.x), wrapNearIndex(node.y, cells.y),
                       wrapNearIndex(node.z, cells.z)});
    }

    PMSIM_HD T& operator[](const Int3& node) const { return data[offset(node)]; }
    [[nodiscard]] PMSIM_HD T& periodic(const Int3& node) const {
        return data[periodicOffset(node)];
    }
};

}  // namespace pmsim
