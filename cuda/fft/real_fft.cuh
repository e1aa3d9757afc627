// The passes of a `RealFft`. cpu/real_fft.hpp documents them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/fft/fft_plan.cuh"
#include "fft/pencil_layout.hpp"

namespace pmsim::gpu {

class PlaneFft {
public:
    explicit PlaneFft(const Int3& cells)
        : planeStride_(std::int64_t{cells.y} * (cells.z / 2 + 1)),
          forward_(CUFFT_R2C, {cells.y, cells.z}, cells.x),
          inverse_(CUFFT_C2R, {cells.y, cells.z}, cells.x),
          workArea_(shareWorkArea({&forward_, &inverse_})) {}

    [[nodiscard]] std::int64_t planeStride() const { return planeStride_; }

    void forward(Complex* planes) const { forward_.forward(&planes->re, planes); }
    void inverse(Complex* planes) const { inverse_.inverse(planes, &planes->re); }

private:
    std::int64_t planeStride_;
    FftPlan forward_;
    FftPlan inverse_;
    DeviceArray<std::byte> workArea_;
};

class PencilFft {
public:
    explicit PencilFft(const PencilLayout& layout)
        : plan_(CUFFT_C2C, layout.stored, layout.count(), {layout.elementStride, 1},
                {layout.elementStride, 1}),
          workArea_(shareWorkArea({&plan_})) {}

    void forward(Complex* pencils) const { plan_.forward(pencils, pencils); }
    void inverse(Complex* pencils) const { plan_.inverse(pencils, pencils); }

private:
    FftPlan plan_;
    DeviceArray<std::byte> workArea_;
};

}  // namespace pmsim::gpu
