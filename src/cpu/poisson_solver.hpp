#pragma once

#include <cstdint>
#include <vector>

#include "core/host_array.hpp"
#include "cpu/fft_batch.hpp"
#include "physics/green_function.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"

namespace pmsim::cpu {

/// Solves Poisson's equation in three trips through memory, each on data that stays in cache:
/// z and y transforms plane by plane; x transform, Green's function and inverse x transform on
/// bundles of pencils; and the inverse y and z transforms plane by plane.
class PoissonSolver {
public:
    PoissonSolver(const Int3& cells, GreenTable green);

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), cells_); }
    [[nodiscard]] MeshView<const float> potential() const;

    /// Computes the potential of the mass mesh, and leaves that mesh empty.
    void solve();

private:
    /// One thread's buffers.
    struct Workspace {
        HostArray<Complex> space;  ///< A batch of z rows or x pencils, before the transform.
        HostArray<Complex> modes;  ///< The same, after it.
        HostArray<Complex> plane;  ///< One x plane as [y][kz].
    };

    void forwardPlane(int x, Workspace& work);
    void convolvePencils(std::int64_t firstPencil, Workspace& work);
    void inversePlane(int x, Workspace& work);

    Int3 cells_;
    int modesZ_;
    int planeRowStride_;
    std::int64_t spectrumPlaneStride_;
    GreenTable green_;
    FftPair alongZ_, alongY_, alongX_;

    HostArray<Quanta> mass_;
    HostArray<Complex> spectrum_;  ///< [x][kz][ky]; each plane is then replaced by its potential.
    std::vector<Workspace> workspaces_;
};

}  // namespace pmsim::cpu
