// A block convolves a bundle of pencils in shared memory. Threads along x take neighbouring
// pencils, so every access is coalesced and free of bank conflicts; those along y share out the
// butterflies.
#include "cuda/pencil_convolver.cuh"

#include <algorithm>

namespace pmsim::gpu {
namespace {

constexpr int largestRadix = 16;
constexpr int blockSize = 256;

/// What every GPU allows a block, and three blocks can have on a multiprocessor of recent ones.
constexpr std::size_t maxSharedBytes = 64 << 10;

struct BlockRows {
    __device__ static int first() { return static_cast<int>(threadIdx.y); }
    __device__ static int size() { return static_cast<int>(blockDim.y); }
    __device__ static void wait() { __syncthreads(); }
};

struct SharedPencil {
    Complex* first;

    [[nodiscard]] __device__ Complex load(int n) const { return element(n); }
    __device__ void store(int n, const Complex& value) const { element(n) = value; }

    [[nodiscard]] __device__ Complex& element(int n) const {
        const unsigned offset = n * blockDim.x;
        return first[offset];
    }
};

struct PaddedPencil {
    Complex* first;
    std::int64_t stride;
    int stored;

    [[nodiscard]] __device__ Complex load(int n) const {
        return n < stored ? first[n * stride] : Complex{};
    }
    __device__ void store(int n, const Complex& value) const {
        if (n < stored) first[n * stride] = value;
    }
};

__global__ void __launch_bounds__(blockSize, 3)
    convolve(Complex* spectrum, const PencilLayout layout, const __grid_constant__ PencilPlan plan,
             const GreenFunction green, float* firstMode) {
    const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    const PaddedPencil pencil{spectrum + layout.offsetOf(index), layout.elementStride,
                              index < layout.count() ? layout.stored : 0};
    const SharedPencil scratch{sharedMemory<Complex>() + threadIdx.x};
    const PencilConvolution<largestRadix, BlockRows> convolution(plan);
    float energy = 0;
    convolution(pencil, scratch, [&](int mode, const Complex& value) {
        if (mode == 0 && index == 0) *firstMode = value.re;
        const Complex product =
            value.scaled(green(mode, index, [](const float* address) { return __ldg(address); }));
        energy += product.dot(value);
        return product;
    });

    BlockRows::wait();
    scratch.store(BlockRows::first(), {energy, 0});
    BlockRows::wait();
    if (BlockRows::first() != 0) return;
    for (int row = 1; row < BlockRows::size(); ++row) energy += scratch.load(row).re;
    green.energyOfPencil[index] = energy;
}

__global__ void applyGreen(Complex* spectrum, const PencilLayout layout, const GreenFunction green,
                           float* firstMode) {
    const auto index = static_cast<int>(blockIdx.x * blockSize + threadIdx.x);
    if (index >= layout.count()) return;
    const PaddedPencil pencil{spectrum + layout.offsetOf(index), layout.elementStride,
                              layout.stored};
    if (index == 0) *firstMode = pencil.load(0).re;
    float energy = 0;
    for (int mode = 0; mode < layout.stored; ++mode) {
        const Complex value = pencil.load(mode);
        const Complex product = value.scaled(green(mode, index));
        energy += product.dot(value);
        pencil.store(mode, product);
    }
    green.energyOfPencil[index] = energy;
}

}  // namespace

PencilConvolver::PencilConvolver(const PencilLayout& layout, int length) : layout_(layout) {
    const std::size_t pencilBytes = length * sizeof(Complex);
    const auto tables = PencilTables::of(length, largestRadix);
    if (!tables || pencilBytes > maxSharedBytes) {
        // Only a periodic mesh has such a length: its pencils form one row, with no padding.
        const FftPlan::Layout pencils{.element = layout.elementStride, .transform = 1};
        anyLength_.emplace(CUFFT_C2C, length, layout.count(), pencils, pencils);
        workArea_ = shareWorkArea({&*anyLength_});
        return;
    }
    roots_ = DeviceArray<Complex>::copyOf(tables->roots);
    firstModes_ = DeviceArray<int>::copyOf(tables->firstModes);
    plan_ = tables->over(roots_.data(), firstModes_.data());

    int width = pencilsPerBundle;
    while (width * pencilBytes > maxSharedBytes) width /= 2;
    const int rows = std::min(blockSize / width, length / tables->radices.back());
    grid_ = {.blocks = dim3(divideRoundingUp(layout.count(), width)),
             .threads = dim3(width, rows),
             .sharedBytes = width * pencilBytes};
    PMSIM_CHECK(cudaFuncSetAttribute(convolve, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     maxSharedBytes));
}

void PencilConvolver::enqueue(Complex* spectrum, const GreenFunction& green, float* firstMode) {
    if (plan_) {
        launch(convolve, grid_, spectrum, layout_, *plan_, green, firstMode);
        return;
    }
    anyLength_.value().forward(spectrum, spectrum);
    launch(
        applyGreen,
        {.blocks = dim3(divideRoundingUp(layout_.count(), blockSize)), .threads = dim3(blockSize)},
        spectrum, layout_, green, firstMode);
    anyLength_.value().inverse(spectrum, spectrum);
}

}  // namespace pmsim::gpu
