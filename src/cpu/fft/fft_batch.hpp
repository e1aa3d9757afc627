#pragma once

#include <fftw3.h>

#include <cstdint>
#include <memory>

#include "core/complex.hpp"

namespace pmsim::cpu {

/// A fixed FFTW plan for `count` one-dimensional transforms, out of place and unnormalised.
///
/// Plans are estimated, never measured, so they are the same in every run. Any thread may run one
/// on any 64-byte aligned arrays.
class FftBatch {
public:
    /// Where element e of transform t lies: at e * element + t * transform.
    struct Layout {
        int element;
        int transform;
    };
    enum class Direction : std::int8_t { Forward = FFTW_FORWARD, Inverse = FFTW_BACKWARD };

    FftBatch(int length, int count, Layout from, Layout to, Direction direction);

    /// May overwrite `from`.
    void operator()(Complex* from, Complex* to) const {
        fftwf_execute_dft(plan_.get(), reinterpret_cast<fftwf_complex*>(from),
                          reinterpret_cast<fftwf_complex*>(to));
    }

private:
    std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)> plan_;
};

/// A transform and the one that undoes it.
struct FftPair {
    FftPair(int length, int count, FftBatch::Layout space, FftBatch::Layout modes)
        : forward(length, count, space, modes, FftBatch::Direction::Forward),
          inverse(length, count, modes, space, FftBatch::Direction::Inverse) {}

    FftBatch forward;
    FftBatch inverse;
};

}  // namespace pmsim::cpu
