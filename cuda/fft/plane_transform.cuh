#pragma once

#include <cstddef>
#include <optional>

#include "cuda/fft/fft_plan.cuh"
#include "cuda/fft/pencil_convolver.cuh"
#include "gravity/pm/green_tables.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"

namespace pmsim::gpu {

/// cpu::PlaneTransform documents the members.
///
/// It goes row by row, as [y][x][z], in which the rows that hold mass are one batch and the pencils
/// along y another. A periodic mesh of a size that our own kernels lack goes plane by plane, as
/// [x][y][z], in which cuFFT can do all of it.
class PlaneTransform {
public:
    PlaneTransform(const Int3& cells, const Int3& lengths, int ghostPlanes);

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), stored_); }
    [[nodiscard]] Complex* spectrum() { return spectrum_.data(); }
    [[nodiscard]] MeshView<float> potential();

    [[nodiscard]] PencilLayout pencilLayout() const;
    [[nodiscard]] PencilMode modeOf(int pencil) const;

    void forward();
    void inverse();

private:
    [[nodiscard]] MeshView<float> realRows();
    void forwardByPlanes();
    void forwardByRows();

    Int3 cells_;
    Int3 stored_;
    Int3 lengths_;
    bool byRows_;
    int rowLength_;  ///< Of the spectrum along z.
    DeviceArray<Quanta> mass_;
    DeviceArray<float> real_;  ///< The mass going in, the potential coming out.
    DeviceArray<Complex> spectrum_;
    DeviceArray<float> withGhosts_;  ///< The potential, if going by rows leaves no room for them.
    std::optional<FftPlan> toModes_, toSpace_, alongY_;
    std::optional<DevicePencilPlan> alongZ_;  ///< In place of `toModes_`.
    DeviceArray<std::byte> workArea_;
};

}  // namespace pmsim::gpu
