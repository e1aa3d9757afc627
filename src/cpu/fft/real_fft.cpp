#include "cpu/fft/real_fft.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/host_array.hpp"

namespace pmsim::cpu {
namespace {

constexpr std::int64_t width = 16;
constexpr FftBatch::Layout sideBySide{width, 1};

fftwf_complex* cast(Complex* values) {
    return reinterpret_cast<fftwf_complex*>(values);
}

}  // namespace

PlaneFft::PlaneFft(const Int3& cells)
    : count_(cells.x),
      // An odd number of bundles spreads a pencil over the cache's sets.
      planeStride_((divideRoundingUp(std::int64_t{cells.y} * (cells.z / 2 + 1), width) | 1) *
                   width),
      forward_(nullptr, fftwf_destroy_plan),
      inverse_(nullptr, fftwf_destroy_plan) {
    HostArray<Complex> aligned(1);
    forward_.reset(fftwf_plan_dft_r2c_2d(cells.y, cells.z, &aligned[0].re, cast(aligned.data()),
                                         FFTW_ESTIMATE));
    inverse_.reset(fftwf_plan_dft_c2r_2d(cells.y, cells.z, cast(aligned.data()), &aligned[0].re,
                                         FFTW_ESTIMATE));
    if (!forward_ || !inverse_) throw std::runtime_error("FFTW could not plan a transform");
}

void PlaneFft::forward(Complex* planes) const {
#pragma omp parallel for schedule(static)
    for (int x = 0; x < count_; ++x) {
        Complex* plane = planes + x * planeStride_;
        fftwf_execute_dft_r2c(forward_.get(), &plane->re, cast(plane));
    }
}

void PlaneFft::inverse(Complex* planes) const {
#pragma omp parallel for schedule(static)
    for (int x = 0; x < count_; ++x) {
        Complex* plane = planes + x * planeStride_;
        fftwf_execute_dft_c2r(inverse_.get(), cast(plane), &plane->re);
    }
}

PencilFft::PencilFft(const PencilLayout& layout)
    : layout_(layout), transform_(layout.stored, width, sideBySide, sideBySide) {}

void PencilFft::apply(const FftBatch& transform, Complex* pencils) const {
#pragma omp parallel
    {
        HostArray<Complex> before(layout_.stored * width, Complex{});
        HostArray<Complex> after(before.size());
#pragma omp for schedule(static)
        for (std::int64_t first = 0; first < layout_.count(); first += width) {
            const std::int64_t count = std::min(width, layout_.count() - first);
            Complex* bundle = pencils + first;
            for (int x = 0; x < layout_.stored; ++x)
                std::copy_n(bundle + x * layout_.elementStride, count, &before[x * width]);
            transform(before.data(), after.data());
            for (int x = 0; x < layout_.stored; ++x)
                std::copy_n(&after[x * width], count, bundle + x * layout_.elementStride);
        }
    }
}

}  // namespace pmsim::cpu
