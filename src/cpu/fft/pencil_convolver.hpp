#pragma once

#include <optional>
#include <vector>

#include "core/host_array.hpp"
#include "cpu/fft/fft_batch.hpp"
#include "fft/pencil_convolution.hpp"
#include "fft/pencil_layout.hpp"
#include "physics/green_function.hpp"

namespace pmsim::cpu {

/// The pass along x of a Poisson solve: it transforms a bundle of neighbouring pencils, multiplies
/// it by the Green's function and transforms it back, in cache.
class PencilConvolver {
public:
    /// The pencils lie in one row, with room to fill the last bundle. They are padded with zeros to
    /// `length`.
    PencilConvolver(const PencilLayout& layout, int length);

    /// `firstMode` receives the real part of the first pencil's mode 0, before it is multiplied.
    void operator()(Complex* spectrum, const GreenFunction& green, float* firstMode);

private:
    float convolveBundle(Complex* bundle, int firstPencil, const GreenFunction& green,
                         Complex* scratch) const;
    float convolveWithFftw(Complex* bundle, int firstPencil, const GreenFunction& green,
                           Complex* scratch) const;

    PencilLayout layout_;
    int length_;
    std::vector<HostArray<Complex>> scratch_;  ///< For each thread.
    std::optional<PencilTables> tables_;
    std::optional<FftPair> anyLength_;  ///< For a length that has no tables.
};

}  // namespace pmsim::cpu
