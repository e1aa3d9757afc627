#pragma once

#include <cstddef>

#include "cuda/fft_plan.cuh"
#include "stepper/fourier_mesh.hpp"

namespace pmsim::gpu {

/// cpu::RealFft documents the members.
class RealFft {
public:
    explicit RealFft(const Int3& cells)
        : cells_(cells),
          forward_(CUFFT_R2C, {cells.x, cells.y, cells.z}, 1),
          inverse_(CUFFT_C2R, {cells.x, cells.y, cells.z}, 1),
          workArea_(shareWorkArea({&forward_, &inverse_})) {}

    [[nodiscard]] std::size_t size() const { return volume(FourierMesh::modeCountsOf(cells_)); }
    [[nodiscard]] FourierMesh over(Complex* memory) const {
        return {cells_, MeshView<Complex>::dense(memory, FourierMesh::modeCountsOf(cells_))};
    }

    void forward(const FourierMesh& mesh) const {
        forward_.forward(mesh.real().data, mesh.modes.data);
    }
    void inverse(const FourierMesh& mesh) const {
        inverse_.inverse(mesh.modes.data, mesh.real().data);
    }

private:
    Int3 cells_;
    FftPlan forward_;
    FftPlan inverse_;
    DeviceArray<std::byte> workArea_;
};

}  // namespace pmsim::gpu
