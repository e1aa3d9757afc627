#pragma once

#include <cstdint>
#include <optional>

#include "core/host_array.hpp"
#include "cpu/fft_batch.hpp"
#include "physics/green_function.hpp"
#include "stepper/pencil_convolution.hpp"

namespace pmsim::cpu {

/// The pass along x of a Poisson solve, on one bundle of neighbouring pencils at a time.
class PencilConvolver {
public:
    /// A pencil has `stored` elements, `stride` apart, and is padded with zeros to `length`.
    PencilConvolver(int stored, int length, std::int64_t stride);

    /// Memory for one thread to convolve in.
    [[nodiscard]] HostArray<Complex> makeScratch() const;

    /// Returns the real part of the first pencil's mode 0, before it is multiplied.
    float operator()(Complex* bundle, int firstPencil, const GreenFunction& green,
                     Complex* scratch) const;

private:
    float convolveWithFftw(Complex* bundle, int firstPencil, const GreenFunction& green,
                           Complex* scratch) const;

    int stored_;
    int length_;
    std::int64_t stride_;
    std::optional<PencilTables> tables_;
    std::optional<FftPair> anyLength_;  ///< For a length that has no tables.
};

}  // namespace pmsim::cpu
