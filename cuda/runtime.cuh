// Checked calls and owned handles. Work goes to the calling thread's default stream, unless a
// stream is named.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

/// Throws, naming the call and its place, unless a CUDA or cuFFT call succeeded.
#define PMSIM_CHECK(call) ::pmsim::gpu::check((call), #call, __FILE_NAME__, __LINE__)

#include "core/host_device.hpp"

namespace pmsim::gpu {

[[noreturn]] inline void fail(const std::string& reason, const char* call, const char* file,
                              int line) {
    throw std::runtime_error(reason + " in " + call + " (" + file + ":" + std::to_string(line) +
                             ")");
}

inline void check(cudaError_t status, const char* call, const char* file, int line) {
    if (status == cudaSuccess) return;
    fail(std::string("CUDA error \"") + cudaGetErrorString(status) + "\"", call, file, line);
}

/// Held for what would disturb another thread's run: cuFFT plans on the legacy stream, which breaks
/// the recording of a graph, and a kernel's attributes are the same for all threads.
inline std::unique_lock<std::recursive_mutex> lockContext() {
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
}

/// A destructor cannot report a failure. A broken context shows in the next checked call.
template <auto Destroy>
struct Destroyer {
    void operator()(auto* handle) const { static_cast<void>(Destroy(handle)); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Stream = Owned<cudaStream_t, cudaStreamDestroy>;

inline Event makeEvent(unsigned flags = cudaEventDisableTiming) {
    cudaEvent_t event = nullptr;
    PMSIM_CHECK(cudaEventCreateWithFlags(&event, flags));
    return Event(event);
}

inline Stream makeStream() {
    cudaStream_t stream = nullptr;
    PMSIM_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return Stream(stream);
}

inline void waitForStream(cudaStream_t stream = cudaStreamPerThread) {
    PMSIM_CHECK(cudaStreamSynchronize(stream));
}

template <class T>
void copyAsync(const T* from, std::size_t count, T* to, cudaStream_t stream = cudaStreamPerThread) {
    if (count == 0) return;
    PMSIM_CHECK(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream));
}

/// Uninitialised memory on the device.
template <class T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(std::size_t count) : size_(count) {
        void* memory = nullptr;
        if (count > 0) PMSIM_CHECK(cudaMalloc(&memory, count * sizeof(T)));
        data_.reset(static_cast<T*>(memory));
    }

    /// A copy from pageable memory has read its source by the time that it returns.
    static DeviceArray copyOf(const std::vector<T>& values) {
        DeviceArray copy(values.size());
        copyAsync(values.data(), values.size(), copy.data());
        return copy;
    }

    [[nodiscard]] T* data() { return data_.get(); }
    [[nodiscard]] const T* data() const { return data_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    void setToZero() {
        if (empty()) return;
        PMSIM_CHECK(cudaMemsetAsync(data(), 0, size_ * sizeof(T), cudaStreamPerThread));
    }

private:
    Owned<T*, cudaFree> data_;
    std::size_t size_ = 0;
};

/// Page-locked host memory, to which the device can copy while the host goes on.
template <class T>
using Pinned = Owned<T*, cudaFreeHost>;

template <class T>
Pinned<T> makePinned(std::size_t count = 1) {
    void* memory = nullptr;
    PMSIM_CHECK(cudaMallocHost(&memory, count * sizeof(T)));
    return Pinned<T>(new (memory) T{});
}

/// The same, of a size that grows as needed.
class PinnedBuffer {
public:
    std::byte* atLeast(std::size_t bytes) {
        if (bytes > size_) {
            memory_.reset();
            size_ = bytes + bytes / 4;
            memory_ = makePinned<std::byte>(size_);
        }
        return memory_.get();
    }

private:
    Pinned<std::byte> memory_;
    std::size_t size_ = 0;
};

/// The block's dynamic shared memory, aligned for vector accesses.
template <class T>
__device__ T* sharedMemory() {
    extern __shared__ __align__(16) std::byte bytes[];  // NOLINT(modernize-avoid-c-arrays)
    return reinterpret_cast<T*>(bytes);
}

/// In a template, write `Grid{.blocks = ...}`: without the name, nvcc before 12.3 garbles it.
struct Grid {
    dim3 blocks;
    dim3 threads;
    std::size_t sharedBytes = 0;
    bool cooperative = false;  ///< All blocks run at once, and may wait for each other.
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
    if (grid.blocks.x == 0) return;  // A rank may have no particles.
    cudaLaunchAttribute together{};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    const cudaLaunchConfig_t config{.gridDim = grid.blocks,
                                    .blockDim = grid.threads,
                                    .dynamicSmemBytes = grid.sharedBytes,
                                    .stream = cudaStreamPerThread,
                                    .attrs = &together,
                                    .numAttrs = grid.cooperative ? 1U : 0U};
    PMSIM_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// For a kernel that may need more than the 48 KB that any may have.
template <class Kernel, class... Arguments>
void launchWithSharedMemory(Kernel kernel, const Grid& grid, const Arguments&... arguments) {
    const auto lock = lockContext();
    PMSIM_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(grid.sharedBytes)));
    launch(kernel, grid, arguments...);
}

inline int deviceAttribute(cudaDeviceAttr attribute) {
    int device = 0;
    int value = 0;
    PMSIM_CHECK(cudaGetDevice(&device));
    PMSIM_CHECK(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

inline constexpr int lanesPerWarp = 32;
inline constexpr unsigned allLanes = ~0U;

/// A bit for each lane in which that holds. The whole warp must call it.
__device__ inline unsigned lanesWhere(bool condition) {
    return __ballot_sync(allLanes, static_cast<int>(condition));
}

/// The sum of `value` over the warp, in every lane. The whole warp must call it.
template <class T>
__device__ T warpSum(T value) {
    PMSIM_UNROLL
    for (int distance = lanesPerWarp / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(allLanes, value, distance);
    return value;
}

/// A fixed sequence of launches, recorded once and replayed as one.
class Graph {
public:
    Graph() = default;

    template <class Launches>
    explicit Graph(const Launches& launches) {
        const auto lock = lockContext();
        PMSIM_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
        launches();
        cudaGraph_t graph = nullptr;
        PMSIM_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
        const Owned<cudaGraph_t, cudaGraphDestroy> recording(graph);
        cudaGraphExec_t executable = nullptr;
        PMSIM_CHECK(cudaGraphInstantiate(&executable, graph));
        executable_.reset(executable);
    }

    void operator()() const {
        PMSIM_CHECK(cudaGraphLaunch(executable_.get(), cudaStreamPerThread));
    }

private:
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace pmsim::gpu
