#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cuda/fft_plan.cuh"
#include "cuda/pencil_convolver.cuh"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"
#include "stepper/green_tables.hpp"

namespace pmsim::gpu {

/// Solves Poisson's equation as one CUDA graph: cuFFT along z and y, and a convolution along x.
/// cpu::PoissonSolver documents the members.
///
/// It goes row by row, as [y][x][z], in which the rows that hold mass are one batch and the pencils
/// along y another. A periodic mesh of a size that our own kernels lack goes plane by plane, as
/// [x][y][z], in which cuFFT can do all of it.
class PoissonSolver {
public:
    PoissonSolver(const Int3& cells, const Int3& lengths);

    [[nodiscard]] std::vector<PencilMode> pencilModes() const;

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), cells_); }
    [[nodiscard]] MeshView<const float> potential() const;
    [[nodiscard]] const float* totalQuanta() const { return totalQuanta_.data(); }

    void setGreenFunction(const GreenFunction& green);
    void solve() { graph_.replay(); }

private:
    [[nodiscard]] PencilLayout pencilLayout() const;
    void enqueueByPlanes(const GreenFunction& green);
    void enqueueByRows(const GreenFunction& green);

    Int3 cells_;
    Int3 lengths_;
    bool byRows_;
    int rowLength_;  ///< Of the spectrum along z.
    DeviceArray<Quanta> mass_;
    DeviceArray<float> real_;  ///< The mass going in, the potential coming out.
    DeviceArray<Complex> spectrum_;
    DeviceArray<float> totalQuanta_;
    std::optional<FftPlan> toModes_, toSpace_, alongY_;
    std::optional<DevicePencilPlan> alongZ_;  ///< In place of `toModes_`.
    DeviceArray<std::byte> workArea_;
    PencilConvolver alongX_;
    Graph graph_;
};

}  // namespace pmsim::gpu
