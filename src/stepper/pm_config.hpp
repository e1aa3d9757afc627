#pragma once

#include <algorithm>
#include <cstdint>

#include "core/names.hpp"
#include "core/vec3.hpp"
#include "physics/assignment.hpp"
#include "physics/stencil.hpp"

namespace pmsim {

enum class PmKernel : std::uint8_t { Pm0, Pm1, Pm2, Pm3, Pm3bis, Pm4, Fused };

inline constexpr NameTable<PmKernel, 7> pmKernelNames{{{"pm0", PmKernel::Pm0},
                                                       {"pm1", PmKernel::Pm1},
                                                       {"pm2", PmKernel::Pm2},
                                                       {"pm3", PmKernel::Pm3},
                                                       {"pm3bis", PmKernel::Pm3bis},
                                                       {"pm4", PmKernel::Pm4},
                                                       {"fused", PmKernel::Fused}}};

inline constexpr int defaultBlockSize = 128;
inline constexpr int maxBlockSize = 1024;

/// How to compute periodic particle-mesh gravity.
struct PmConfig {
    Int3 cells{};
    double box = 0;
    double gravitationalConstant = 1;
    Assignment assignment = Assignment::Cic;
    int gradientOrder = 2;
    PmKernel kernel = PmKernel::Fused;
    int blockSize = defaultBlockSize;  ///< Threads per block in pm1 to pm4.

    [[nodiscard]] double finestSpacing() const {
        return box / std::max({cells.x, cells.y, cells.z});
    }
};

/// An upper bound on the bytes that a stepper takes on its device.
inline double deviceBytes(const PmConfig& config, std::int64_t particleCount) {
    // Phase space, mass and input index, then two arrays for sorting or the NGP cell index, then
    // a slice in transit.
    constexpr double perParticle = 32 + 8 + 3;
    // Fixed-point mass, potential, spectrum and FFT work area; the variants add three forces.
    const double perCell = 8 + 4 + 4 + 4 + (config.kernel == PmKernel::Fused ? 0 : 12);
    return perParticle * static_cast<double>(particleCount) +
           perCell * static_cast<double>(volume(config.cells));
}

/// Calls `action` with the configured assignment scheme and stencil.
template <class Action>
decltype(auto) withSchemeAndStencil(const PmConfig& config, Action action) {
    return withScheme(config.assignment, [&](auto scheme) -> decltype(auto) {
        return withStencil(config.gradientOrder,
                           [&](auto stencil) -> decltype(auto) { return action(scheme, stencil); });
    });
}

}  // namespace pmsim
