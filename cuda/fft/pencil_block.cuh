// How a block works on pencils in shared memory. Threads along x take neighbouring pencils, and
// those along y share out the butterflies.
#pragma once

#include "cuda/runtime.cuh"
#include "fft/pencil_convolution.hpp"

namespace pmsim::gpu {

inline constexpr int pencilBlockSize = 256;

/// `Width` pencils side by side; 0 leaves that to the launch.
template <int Width>
struct BlockRows {
    __device__ static int width() { return Width > 0 ? Width : static_cast<int>(blockDim.x); }
    __device__ static int first() { return static_cast<int>(threadIdx.y); }
    __device__ static int size() {
        return Width > 0 ? pencilBlockSize / Width : static_cast<int>(blockDim.y);
    }
    __device__ static void wait() { __syncthreads(); }

    /// Lets the compiler count a thread's butterflies.
    __device__ static void assumeWithinBlock() {
        const int row = first();
        const int rows = size();
        __builtin_assume(row >= 0 && row < rows);
    }
};

/// Calls `action` with a fixed plan of that length, if there is one, and says whether there was.
/// The radices are those that PencilTables chooses.
template <class Action>
bool withFixedPlan(const PencilPlan& plan, const Action& action) {
    const auto tryOne = [&]<class Fixed>(Fixed /*type*/) {
        if (plan.length == Fixed::length) action(Fixed{plan.roots, plan.firstMode});
        return plan.length == Fixed::length;
    };
    return tryOne(FixedPencilPlan<8, 4, 4>{}) || tryOne(FixedPencilPlan<8, 8, 4>{}) ||
           tryOne(FixedPencilPlan<8, 8, 8>{}) || tryOne(FixedPencilPlan<8, 8, 4, 4>{});
}

/// A plan and the tables that it reads, on the device.
class DevicePencilPlan {
public:
    explicit DevicePencilPlan(const PencilTables& tables)
        : roots_(DeviceArray<Complex>::copyOf(tables.roots)),
          firstModes_(DeviceArray<int>::copyOf(tables.firstModes)),
          plan_(tables.over(roots_.data(), firstModes_.data())) {}

    [[nodiscard]] const PencilPlan& get() const { return plan_; }

private:
    DeviceArray<Complex> roots_;
    DeviceArray<int> firstModes_;
    PencilPlan plan_;
};

}  // namespace pmsim::gpu
