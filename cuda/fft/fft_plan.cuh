#pragma once

#include <cufft.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "core/interface.hpp"
#include "core/vec3.hpp"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

inline void check(cufftResult status, const char* call, const char* file, int line) {
    if (status == CUFFT_SUCCESS) return;
    fail(status == CUFFT_ALLOC_FAILED ? "cuFFT ran out of memory"
                                      : "cuFFT error " + std::to_string(status),
         call, file, line);
}

/// A cuFFT plan for a batch of unnormalised transforms. It needs a work area before it runs.
class FftPlan : Immovable {
public:
    using Count = long long;  // NOLINT(google-runtime-int): cuFFT's own type.
    using Extent = std::vector<Count>;

    /// Where element e of transform t lies: at e * element + t * transform.
    struct Layout {
        Count element;
        Count transform;
    };

    /// Dense arrays, one after the other.
    FftPlan(cufftType type, Extent extent, Count batch) : FftPlan() {
        const auto lock = lockContext();
        PMSIM_CHECK(cufftMakePlanMany64(handle_, static_cast<int>(extent.size()), extent.data(),
                                        nullptr, 1, 0, nullptr, 1, 0, type, batch, &workBytes_));
    }

    /// One dimension, with any strides.
    FftPlan(cufftType type, Count length, Count batch, Layout from, Layout to) : FftPlan() {
        const auto lock = lockContext();
        PMSIM_CHECK(cufftMakePlanMany64(handle_, 1, &length, &length, from.element, from.transform,
                                        &length, to.element, to.transform, type, batch,
                                        &workBytes_));
    }

    ~FftPlan() {
        const auto lock = lockContext();
        static_cast<void>(cufftDestroy(handle_));
    }

    [[nodiscard]] std::size_t workBytes() const { return workBytes_; }
    void setWorkArea(void* area) const {
        PMSIM_CHECK(cufftSetWorkArea(handle_, area));
        PMSIM_CHECK(cufftSetStream(handle_, cudaStreamPerThread));
    }

    void forward(float* from, Complex* to) const {
        PMSIM_CHECK(cufftExecR2C(handle_, from, cast(to)));
    }
    void forward(Complex* from, Complex* to) const {
        PMSIM_CHECK(cufftExecC2C(handle_, cast(from), cast(to), CUFFT_FORWARD));
    }

    /// Overwrites `from`.
    void inverse(Complex* from, float* to) const {
        PMSIM_CHECK(cufftExecC2R(handle_, cast(from), to));
    }
    void inverse(Complex* from, Complex* to) const {
        PMSIM_CHECK(cufftExecC2C(handle_, cast(from), cast(to), CUFFT_INVERSE));
    }

private:
    FftPlan() {
        PMSIM_CHECK(cufftCreate(&handle_));
        PMSIM_CHECK(cufftSetAutoAllocation(handle_, 0));
    }

    static cufftComplex* cast(Complex* values) { return reinterpret_cast<cufftComplex*>(values); }

    cufftHandle handle_{};
    std::size_t workBytes_ = 0;
};

/// Gives plans that never run at once a work area, which the caller keeps for as long as them.
inline DeviceArray<std::byte> shareWorkArea(std::initializer_list<const FftPlan*> plans) {
    std::size_t bytes = 1;
    for (const FftPlan* plan : plans) bytes = std::max(bytes, plan->workBytes());
    DeviceArray<std::byte> area(bytes);
    for (const FftPlan* plan : plans) plan->setWorkArea(area.data());
    return area;
}

}  // namespace pmsim::gpu
