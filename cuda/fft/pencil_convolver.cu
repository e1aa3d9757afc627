#include "cuda/fft/pencil_convolver.cuh"

#include <algorithm>

namespace pmsim::gpu {
namespace {

constexpr int blockSize = pencilBlockSize;

/// What every GPU allows a block, and three blocks can have on a multiprocessor of recent ones.
constexpr std::size_t maxSharedBytes = 64 << 10;

struct SharedPencil {
    Complex* first;
    int width;

    [[nodiscard]] __device__ Complex load(int n) const { return element(n); }
    __device__ void store(int n, const Complex& value) const { element(n) = value; }

    [[nodiscard]] __device__ Complex& element(int n) const {
        const int offset = n * width;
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

template <class Plan, int Width>
__global__ void __launch_bounds__(blockSize, Width == 0 ? 3 : 4)
    convolve(Complex* spectrum, const PencilLayout layout, const __grid_constant__ Plan plan,
             const GreenFunction green, float* firstMode) {
    using Rows = BlockRows<Width>;
    Rows::assumeWithinBlock();
    const auto index = static_cast<int>(blockIdx.x * Rows::width() + threadIdx.x);
    const PaddedPencil pencil{spectrum + layout.offsetOf(index), layout.elementStride,
                              index < layout.count() ? layout.stored : 0};
    const SharedPencil scratch{sharedMemory<Complex>() + threadIdx.x, Rows::width()};
    const PencilConvolution<Rows, Plan> convolution(plan);
    float energy = 0;
    convolution(pencil, scratch, [&](int mode, const Complex& value) {
        if (mode == 0 && index == 0) *firstMode = value.re;
        const Complex product =
            value.scaled(green(mode, index, [](const float* address) { return __ldg(address); }));
        energy += product.dot(value);
        return product;
    });

    Rows::wait();
    scratch.store(Rows::first(), {energy, 0});
    Rows::wait();
    if (Rows::first() != 0) return;
    for (int row = 1; row < Rows::size(); ++row) energy += scratch.load(row).re;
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

constexpr int widthFor(int length) {
    int width = pencilsPerBundle;
    while (sizeof(Complex) * width * length > maxSharedBytes) width /= 2;
    return width;
}

Grid gridFor(const PencilLayout& layout, int length) {
    const int width = widthFor(length);
    return {.blocks = dim3(divideRoundingUp(layout.count(), width)),
            .threads = dim3(width, std::min(blockSize / width, length)),
            .sharedBytes = sizeof(Complex) * width * length};
}

}  // namespace

PencilConvolver::PencilConvolver(const PencilLayout& layout, int length) : layout_(layout) {
    if (!takesAnyLayout(length)) {
        anyLength_.emplace(layout);
        return;
    }
    plan_.emplace(PencilTables::of(length).value());
}

bool PencilConvolver::takesAnyLayout(int length) {
    return isFftFriendly(length) && length * sizeof(Complex) <= maxSharedBytes;
}

void PencilConvolver::operator()(Complex* spectrum, const GreenFunction& green, float* firstMode) {
    if (plan_) {
        const auto launchWith = [&]<class Plan>(const Plan& plan) {
            const Grid grid = gridFor(layout_, plan.length);
            if constexpr (std::is_same_v<Plan, PencilPlan>) {
                launchWithSharedMemory(convolve<Plan, 0>, grid, spectrum, layout_, plan, green,
                                       firstMode);
            } else {
                launchWithSharedMemory(convolve<Plan, widthFor(Plan::length)>, grid, spectrum,
                                       layout_, plan, green, firstMode);
            }
        };
        if (!withFixedPlan(plan_->get(), launchWith)) launchWith(plan_->get());
        return;
    }
    anyLength_.value().forward(spectrum);
    launch(
        applyGreen,
        {.blocks = dim3(divideRoundingUp(layout_.count(), blockSize)), .threads = dim3(blockSize)},
        spectrum, layout_, green, firstMode);
    anyLength_.value().inverse(spectrum);
}

}  // namespace pmsim::gpu
