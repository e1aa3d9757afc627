#include "gravity/direct/direct_config.hpp"

#include <algorithm>
#include <array>

namespace pmsim {

std::span<const DirectKernel> directKernelsOn(bool gpu) {
    using enum DirectKernel;
    static constexpr std::array onCpu{Scalar, Simd, Symmetric};
    static constexpr std::array onGpu{Global, Register, Shared, Unrolled, Symmetric};
    if (gpu) return onGpu;
    return onCpu;
}

// The thresholds are where the timings cross on an H100 and on an AVX-512 CPU.

DirectKernel fastestDirectKernel(bool gpu, std::int64_t particleCount) {
    if (gpu) return particleCount < 2000 ? DirectKernel::Unrolled : DirectKernel::Symmetric;
    return particleCount < 16 ? DirectKernel::Scalar : DirectKernel::Symmetric;
}

/// Larger blocks write fewer partial sums, but only large runs have enough of them to go round.
int fastestDirectBlockSize(DirectKernel kernel, std::int64_t particleCount) {
    if (kernel != DirectKernel::Symmetric) return 128;
    if (particleCount < 30'000) return 32;
    return particleCount < 120'000 ? 64 : 128;
}

double deviceBytes(const DirectConfig& config, std::int64_t particleCount) {
    const auto count = static_cast<double>(particleCount);
    constexpr double sumBytes = sizeof(GravityOf<double>);
    // The scaled bodies and their velocities, their gravity twice, and a backend's columns and
    // sums.
    const double linear = count * 8 * sumBytes;
    // Each body's softening, and its partial sums or at least those that keep a GPU busy.
    if (!config.softening.isOnePlummerLength())
        return linear + 2 * sumBytes * count + 0x1p18 * sumBytes;
    if (config.kernel != DirectKernel::Symmetric || !config.selfGravity) return linear;
    return linear + std::min<double>(partialSumBytes, sumBytes * count * count / 128);
}

}  // namespace pmsim
