// Each SIMD lane takes one pencil of the bundle, so the transforms need no shuffles.
#include "cpu/fft/pencil_convolver.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/vec3.hpp"
#include "cpu/pm/work_shares.hpp"
#include "cpu/simd_clones.hpp"

namespace pmsim::cpu {
namespace {

using Lanes = float __attribute__((vector_size(pencilsPerBundle * sizeof(float))));
using Bundle = ComplexOf<Lanes>;

struct OneThread {
    PMSIM_HD static int first() { return 0; }
    PMSIM_HD static int size() { return 1; }
    PMSIM_HD static void wait() {}
};

struct Scratch {
    Bundle* elements;

    [[nodiscard]] PMSIM_HD Bundle load(int n) const { return {elements[n].re, elements[n].im}; }
    PMSIM_HD void store(int n, const Bundle& value) const {
        elements[n].re = value.re;
        elements[n].im = value.im;
    }
};

// These two also move each lane's real and imaginary parts apart, and back together.

PMSIM_HD void gather(const Complex* from, std::int64_t stride, int count, Bundle* to) {
    for (int x = 0; x < count; ++x, from += stride) {
        // The hardware does not foresee the next bundle, a whole plane's stride at a time.
        __builtin_prefetch(from + pencilsPerBundle, 1, 2);
        __builtin_prefetch(from + 3 * pencilsPerBundle / 2, 1, 2);
        auto* parts = reinterpret_cast<float*>(to + x);
        PMSIM_INDEPENDENT
        for (int lane = 0; lane < pencilsPerBundle; ++lane) {
            parts[lane] = from[lane].re;
            parts[pencilsPerBundle + lane] = from[lane].im;
        }
    }
}

PMSIM_HD void scatter(const Bundle* from, int count, Complex* to, std::int64_t stride) {
    for (int x = 0; x < count; ++x, to += stride) {
        const auto* parts = reinterpret_cast<const float*>(from + x);
        PMSIM_INDEPENDENT
        for (int lane = 0; lane < pencilsPerBundle; ++lane) {
            to[lane].re = parts[lane];
            to[lane].im = parts[pencilsPerBundle + lane];
        }
    }
}

PMSIM_SIMD_CLONES float convolve(const PencilPlan plan, const GreenFunction green, int firstPencil,
                                 Complex* bundle, std::int64_t stride, int stored,
                                 Bundle* elements) {
    gather(bundle, stride, stored, elements);
    std::memset(elements + stored, 0, (plan.length - stored) * sizeof(Bundle));

    const auto loadLanes = [](const float* address) PMSIM_INLINE {
        Lanes lanes;
        std::memcpy(&lanes, address, sizeof(lanes));
        return lanes;
    };
    float firstMode = 0;
    Lanes energy{};
    const Scratch scratch{elements};
    const PencilConvolution<OneThread> convolution(plan);
    convolution(scratch, scratch, [&](int mode, const Bundle& value) PMSIM_INLINE {
        if (mode == 0) firstMode = value.re[0];
        const Bundle product = value.scaled(green(mode, firstPencil, loadLanes));
        energy += product.dot(value);
        return product;
    });
    std::memcpy(green.energyOfPencil + firstPencil, &energy, sizeof(energy));
    scatter(elements, stored, bundle, stride);
    return firstMode;
}

}  // namespace

PencilConvolver::PencilConvolver(const PencilLayout& layout, int length)
    : layout_(layout),
      length_(length),
      scratch_(omp_get_max_threads()),
      tables_(PencilTables::of(length)) {
    for (auto& scratch : scratch_) scratch.resize(std::size_t{2} * length * pencilsPerBundle);
    if (tables_) return;
    anyLength_.emplace(length, pencilsPerBundle, FftBatch::Layout{pencilsPerBundle, 1},
                       FftBatch::Layout{1, length});
}

void PencilConvolver::operator()(Complex* spectrum, const GreenFunction& green, float* firstMode) {
    shareOut(divideRoundingUp(layout_.count(), pencilsPerBundle), scratch_.size(),
             [&](std::size_t bundle, std::size_t thread) {
                 const int first = static_cast<int>(bundle) * pencilsPerBundle;
                 const float mode =
                     convolveBundle(spectrum + first, first, green, scratch_[thread].data());
                 if (first == 0) *firstMode = mode;
             });
}

float PencilConvolver::convolveBundle(Complex* bundle, int firstPencil, const GreenFunction& green,
                                      Complex* scratch) const {
    if (!tables_) return convolveWithFftw(bundle, firstPencil, green, scratch);
    return convolve(tables_->over(tables_->roots.data(), tables_->firstModes.data()), green,
                    firstPencil, bundle, layout_.elementStride, layout_.stored,
                    reinterpret_cast<Bundle*>(scratch));
}

/// Only a periodic mesh has such a length, so there is no padding.
float PencilConvolver::convolveWithFftw(Complex* bundle, int firstPencil,
                                        const GreenFunction& green, Complex* scratch) const {
    constexpr std::int64_t width = pencilsPerBundle;
    Complex* modes = scratch + length_ * width;
    for (int x = 0; x < length_; ++x)
        std::copy_n(bundle + x * layout_.elementStride, width, scratch + x * width);
    anyLength_.value().forward(scratch, modes);
    const float firstMode = modes->re;
    std::fill_n(green.energyOfPencil + firstPencil, width, 0);
    for (int n = 0; n < length_ * width; ++n) {
        const int pencil = firstPencil + n / length_;
        const Complex product = modes[n].scaled(green(n % length_, pencil));
        green.energyOfPencil[pencil] += product.dot(std::exchange(modes[n], product));
    }
    anyLength_.value().inverse(modes, scratch);
    for (int x = 0; x < length_; ++x)
        std::copy_n(scratch + x * width, width, bundle + x * layout_.elementStride);
    return firstMode;
}

}  // namespace pmsim::cpu
