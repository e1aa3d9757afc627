#include "cpu/fft/fft_batch.hpp"

#include <mutex>
#include <stdexcept>

#include "core/host_array.hpp"

namespace pmsim::cpu {
namespace {

/// FFTW has one planner, which only one thread at a time may use.
std::mutex planner;

void destroyPlan(fftwf_plan plan) {
    const std::scoped_lock lock(planner);
    fftwf_destroy_plan(plan);
}

}  // namespace

FftBatch::FftBatch(int length, int count, Layout from, Layout to, Direction direction)
    : plan_(nullptr, destroyPlan) {
    // An estimating planner looks only at the arrays' alignment, and at whether they are the same.
    HostArray<Complex> source(1);
    HostArray<Complex> target(1);
    const std::scoped_lock lock(planner);
    plan_.reset(fftwf_plan_many_dft(
        1, &length, count, reinterpret_cast<fftwf_complex*>(source.data()), nullptr, from.element,
        from.transform, reinterpret_cast<fftwf_complex*>(target.data()), nullptr, to.element,
        to.transform, static_cast<int>(direction), FFTW_ESTIMATE | FFTW_DESTROY_INPUT));
    if (!plan_) throw std::runtime_error("FFTW could not plan a transform");
}

}  // namespace pmsim::cpu
