#include "fft/pencil_convolution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/vec3.hpp"

namespace pmsim {
namespace {

/// A larger butterfly spills from the registers, on the CPU and on the GPU.
constexpr unsigned largestRadix = 8;

/// As few stages as will do, but at least two, with the factors of 2 spread evenly over theirs.
std::vector<int> radicesOf(int length) {
    std::vector<int> radices;
    for (const int prime : {5, 3}) {
        for (; length % prime == 0; length /= prime) radices.push_back(prime);
    }
    int twos = std::countr_zero<unsigned>(length);
    int stages = divideRoundingUp(twos, std::countr_zero<unsigned>(largestRadix));
    if (radices.empty()) stages = std::max(stages, 2);
    for (; stages > 0; --stages) {
        const int share = divideRoundingUp(twos, stages);
        radices.push_back(1 << share);
        twos -= share;
    }
    std::ranges::sort(radices, std::greater{});
    return radices;
}

}  // namespace

bool isFftFriendly(int size) {
    if (size % 2 != 0) return false;
    for (const int prime : {2, 3, 5})
        while (size % prime == 0) size /= prime;
    return size == 1;
}

int fftFriendlySizeFrom(int least) {
    while (!isFftFriendly(least)) ++least;
    return least;
}

int fftFriendlySize(double wanted) {
    int below = std::max(2, static_cast<int>(wanted));
    while (!isFftFriendly(below)) --below;
    const int above = fftFriendlySizeFrom(std::max(2, static_cast<int>(std::ceil(wanted))));
    return wanted - below < above - wanted ? below : above;
}

std::optional<PencilTables> PencilTables::of(int length) {
    if (!isFftFriendly(length)) return std::nullopt;
    PencilTables tables{.radices = radicesOf(length), .roots = {}, .firstModes = {}};
    for (int n = 0; n < length; ++n) {
        const double angle = -2 * std::numbers::pi * n / length;
        tables.roots.push_back(
            {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
    }
    // A place's digits, in the stages' radices, are those of its mode in reverse.
    for (int place = 0; place < length; place += tables.radices.back()) {
        int mode = 0;
        int weight = 1;
        for (const int radix : tables.radices) {
            mode += place / (length / weight / radix) % radix * weight;
            weight *= radix;
        }
        tables.firstModes.push_back(mode);
    }
    return tables;
}

PencilPlan PencilTables::over(const Complex* rootsCopy, const int* firstModesCopy) const {
    PencilPlan plan{.length = static_cast<int>(roots.size()),
                    .stages = static_cast<int>(radices.size()),
                    .radices = {},
                    .roots = rootsCopy,
                    .firstMode = firstModesCopy};
    std::ranges::copy(radices, plan.radices.begin());
    return plan;
}

}  // namespace pmsim
