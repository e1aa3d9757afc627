#include "cpu/fft_batch.hpp"

#include <stdexcept>

#include "core/host_array.hpp"

namespace pmsim::cpu {

FftBatch::FftBatch(int length, int count, Layout from, Layout to, Direction direction)
    : plan_(nullptr, fftwf_destroy_plan) {
    // An estimating planner looks only at the arrays' alignment, and at whether they are the same.
    HostArray<Complex> source(1);
    HostArray<Complex> target(1);
    plan_.reset(fftwf_plan_many_dft(
        1, &length, count, reinterpret_cast<fftwf_complex*>(source.data()), nullptr, from.element,
        from.transform, reinterpret_cast<fftwf_complex*>(target.data()), nullptr, to.element,
        to.transform, static_cast<int>(direction), FFTW_ESTIMATE | FFTW_DESTROY_INPUT));
    if (!plan_) throw std::runtime_error("FFTW could not plan a transform");
}

}  // namespace pmsim::cpu
