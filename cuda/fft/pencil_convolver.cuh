#pragma once

#include <optional>

#include "cuda/fft/pencil_block.cuh"
#include "cuda/fft/real_fft.cuh"
#include "fft/pencil_layout.hpp"
#include "physics/green_function.hpp"

namespace pmsim::gpu {

/// The pass along x of a Poisson solve.
class PencilConvolver {
public:
    PencilConvolver(const PencilLayout& layout, int length);

    /// Otherwise the pencils must form one row, with no padding.
    static bool takesAnyLayout(int length);

    /// `firstMode` receives the real part of the mean, before it is multiplied.
    void operator()(Complex* spectrum, const GreenFunction& green, float* firstMode);

private:
    PencilLayout layout_;
    std::optional<DevicePencilPlan> plan_;
    std::optional<PencilFft> anyLength_;  ///< For a length that has no plan of ours.
};

}  // namespace pmsim::gpu
