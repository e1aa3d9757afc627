#pragma once

#include <cstdint>
#include <vector>

#include "core/host_array.hpp"
#include "cpu/fft_batch.hpp"
#include "cpu/pencil_convolver.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"
#include "stepper/green_tables.hpp"

namespace pmsim::cpu {

/// Solves Poisson's equation in three trips through memory, each on data that stays in cache:
/// z and y transforms plane by plane; x transform, Green's function and inverse x transform on
/// bundles of pencils; and the inverse y and z transforms plane by plane.
///
/// The transforms have the given `lengths`, to which the mesh is padded with zeros. Rows, planes
/// and pencils that hold only padding are neither stored nor transformed.
class PoissonSolver {
public:
    PoissonSolver(const Int3& cells, const Int3& lengths);

    /// The order in which the Green's function is to list the pencils.
    [[nodiscard]] std::vector<PencilMode> pencilModes() const;

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), cells_); }
    [[nodiscard]] MeshView<const float> potential() const;

    /// The mass that the potential is that of, in the device's memory.
    [[nodiscard]] const float* totalQuanta() const { return &totalQuanta_; }

    void setGreenFunction(const GreenFunction& green) { green_ = green; }

    /// Computes the potential of the mass mesh, and leaves that mesh empty.
    void solve();

private:
    /// One thread's buffers.
    struct Workspace {
        HostArray<Complex> space;  ///< A batch of z rows, before the transform.
        HostArray<Complex> modes;  ///< The same, after it.
        HostArray<Complex> plane;  ///< One x plane as [y][kz].
        HostArray<Complex> pencils;
    };

    void forwardPlane(int x, Workspace& work);
    void inversePlane(int x, Workspace& work);

    Int3 cells_;
    Int3 lengths_;
    int modesZ_;
    int planeRowStride_;
    std::int64_t spectrumPlaneStride_;
    FftPair alongZ_, alongY_;
    PencilConvolver alongX_;
    GreenFunction green_{};
    float totalQuanta_ = 0;

    HostArray<Quanta> mass_;
    HostArray<Complex> spectrum_;  ///< [x][kz][ky]; each plane is then replaced by its potential.
    std::vector<Workspace> workspaces_;
};

}  // namespace pmsim::cpu
