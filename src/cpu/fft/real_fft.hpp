// The passes of a `RealFft`. Fixed plans give the same bits on any number of threads.
#pragma once

#include <cstdint>
#include <memory>

#include "core/vec3.hpp"
#include "cpu/fft/fft_batch.hpp"
#include "fft/pencil_layout.hpp"

namespace pmsim::cpu {

/// Between real planes, whose rows are padded, and their modes as [ky][kz >= 0], in place.
class PlaneFft {
public:
    explicit PlaneFft(const Int3& cells);

    [[nodiscard]] std::int64_t planeStride() const { return planeStride_; }

    void forward(Complex* planes) const;
    void inverse(Complex* planes) const;

private:
    using Plan = std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)>;

    int count_;
    std::int64_t planeStride_;
    Plan forward_, inverse_;
};

/// Along pencils that lie in one row, in place.
class PencilFft {
public:
    explicit PencilFft(const PencilLayout& layout);

    void forward(Complex* pencils) const { apply(transform_.forward, pencils); }
    void inverse(Complex* pencils) const { apply(transform_.inverse, pencils); }

private:
    void apply(const FftBatch& transform, Complex* pencils) const;

    PencilLayout layout_;
    FftPair transform_;
};

}  // namespace pmsim::cpu
