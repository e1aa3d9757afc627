#pragma once

#include <algorithm>
#include <cstdint>

#include "core/names.hpp"
#include "core/vec3.hpp"
#include "physics/assignment.hpp"
#include "physics/mesh.hpp"
#include "physics/stencil.hpp"

namespace pmsim {

enum class PmKernel : std::uint8_t { Pm0, Pm1, Pm2, Pm3, Pm3bis, Pm4, Fused };

inline constexpr NameTable<PmKernel, 7> pmKernelNames{{{"pm0", PmKernel::Pm0},
                                                       {"pm1", PmKernel::Pm1},
                                                       {"pm2", PmKernel::Pm2},
                                                       {"pm3", PmKernel::Pm3},
                                                       {"pm3bis", PmKernel::Pm3bis},
                                                       {"pm4", PmKernel::Pm4},
                                                       {"fused", PmKernel::Fused}}};

enum class Boundary : std::uint8_t { Periodic, Isolated };

inline constexpr NameTable<Boundary, 2> boundaryNames{
    {{"periodic", Boundary::Periodic}, {"isolated", Boundary::Isolated}}};

/// Of a periodic mesh.
enum class GreenKind : std::uint8_t {
    Discrete,     ///< Inverts the 7-point Laplacian.
    Compensated,  ///< Undoes the smoothing of the assignment and of the differences.
};

inline constexpr NameTable<GreenKind, 2> greenNames{
    {{"discrete", GreenKind::Discrete}, {"compensated", GreenKind::Compensated}}};

inline constexpr int defaultBlockSize = 128;
inline constexpr int maxBlockSize = 1024;

inline constexpr int minIsolatedCellsPerSide = 8;
inline constexpr int maxIsolatedCellsPerSide = 4096;

/// How to compute particle-mesh gravity.
///
/// A periodic mesh cuts the cube [0, box)^3 into cells. An isolated one has cubic cells, and
/// `box` is the longest side of the region about `centre` in which it gives whole forces. Beyond
/// each face of that region lie guard cells, for the clouds and stencils that reach past it.
struct PmConfig {
    Int3 cells{};
    double box = 0;
    double gravitationalConstant = 1;
    Assignment assignment = assignmentOf<Cic>;
    int gradientOrder = 2;
    PmKernel kernel = PmKernel::Fused;
    int blockSize = defaultBlockSize;  ///< Threads per block in pm1 to pm4.
    Boundary boundary = Boundary::Periodic;
    Vec3d centre{};
    double softening = 0;  ///< Only on an isolated mesh.
    GreenKind green = GreenKind::Discrete;

    [[nodiscard]] int guardCells() const {
        return boundary == Boundary::Isolated ? 1 + gradientOrder / 2 : 0;
    }

    [[nodiscard]] Int3 innerCells() const { return cells - Int3{2, 2, 2} * guardCells(); }

    [[nodiscard]] double finestSpacing() const {
        const Int3 inner = innerCells();
        return box / std::max({inner.x, inner.y, inner.z});
    }

    [[nodiscard]] Vec3d spacing() const;

    /// Of the region in which the mesh gives whole forces.
    [[nodiscard]] Vec3d sides() const;

    /// The corner of the first cell.
    [[nodiscard]] Vec3d origin() const;

    /// An isolated mesh is padded with zeros to twice its size or more, so that no image is felt.
    [[nodiscard]] Int3 transformLengths() const;

    [[nodiscard]] MeshGeometry geometry() const;
};

/// An upper bound on the bytes that its force and integrator take on their device.
double deviceBytes(const PmConfig& config, std::int64_t particleCount);

/// Calls `action` with the configured assignment scheme and stencil.
template <class Config, class Action>
decltype(auto) withSchemeAndStencil(const Config& config, Action action) {
    return withScheme(config.assignment, [&](auto scheme) -> decltype(auto) {
        return withStencil(config.gradientOrder,
                           [&](auto stencil) -> decltype(auto) { return action(scheme, stencil); });
    });
}

}  // namespace pmsim
