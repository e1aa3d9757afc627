#pragma once

#include <cufft.h>

#include <array>
#include <cstddef>
#include <string>

#include "core/vec3.hpp"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

inline void check(cufftResult status, const char* call, const char* file, int line) {
    if (status == CUFFT_SUCCESS) return;
    fail(status == CUFFT_ALLOC_FAILED ? "cuFFT ran out of memory"
                                      : "cuFFT error " + std::to_string(status),
         call, file, line);
}

/// A three-dimensional cuFFT plan on dense arrays, whose work area the caller provides.
class FftPlan {
public:
    FftPlan(const Int3& cells, cufftType type) : FftPlan() {
        // NOLINTNEXTLINE(google-runtime-int): cuFFT's own type.
        std::array<long long, 3> extent{cells.x, cells.y, cells.z};
        PMSIM_CHECK(cufftSetAutoAllocation(handle_, 0));
        PMSIM_CHECK(cufftMakePlanMany64(handle_, 3, extent.data(), nullptr, 1, 0, nullptr, 1, 0,
                                        type, 1, &workBytes_));
        PMSIM_CHECK(cufftSetStream(handle_, cudaStreamPerThread));
    }
    FftPlan(const FftPlan&) = delete;
    FftPlan& operator=(const FftPlan&) = delete;
    FftPlan(FftPlan&&) = delete;
    FftPlan& operator=(FftPlan&&) = delete;
    ~FftPlan() { static_cast<void>(cufftDestroy(handle_)); }

    [[nodiscard]] cufftHandle handle() const { return handle_; }
    [[nodiscard]] std::size_t workBytes() const { return workBytes_; }

private:
    FftPlan() { PMSIM_CHECK(cufftCreate(&handle_)); }

    cufftHandle handle_{};
    std::size_t workBytes_ = 0;
};

}  // namespace pmsim::gpu
