#pragma once

#include <cstdint>
#include <optional>

#include "cuda/fft_plan.cuh"
#include "cuda/pencil_block.cuh"
#include "physics/green_function.hpp"

namespace pmsim::gpu {

/// Where the pencils along x lie in a spectrum: in rows, side by side.
struct PencilLayout {
    int rows;
    int perRow;
    std::int64_t rowStride;
    std::int64_t elementStride;
    int stored;  ///< Elements in memory. The rest of the transform is zeros.

    [[nodiscard]] PMSIM_HD int count() const { return rows * perRow; }
    [[nodiscard]] PMSIM_HD std::int64_t offsetOf(int pencil) const {
        return pencil / perRow * rowStride + pencil % perRow;
    }
};

/// The pass along x of a Poisson solve.
class PencilConvolver {
public:
    PencilConvolver(const PencilLayout& layout, int length);

    /// Otherwise the pencils must form one row, with no padding.
    static bool takesAnyLayout(int length);

    /// `firstMode` receives the real part of the mean, before it is multiplied.
    void enqueue(Complex* spectrum, const GreenFunction& green, float* firstMode);

private:
    PencilLayout layout_;
    std::optional<DevicePencilPlan> plan_;
    std::optional<FftPlan> anyLength_;  ///< For a length that has no plan of ours.
    DeviceArray<std::byte> workArea_;
};

}  // namespace pmsim::gpu
