#pragma once

#include <cstdint>
#include <span>

#include "core/names.hpp"
#include "physics/softening.hpp"

namespace pmsim {

enum class DirectKernel : std::uint8_t {
    Scalar,
    Simd,
    Global,
    Register,
    Shared,
    Unrolled,
    Symmetric
};

inline constexpr NameTable<DirectKernel, 7> directKernelNames{
    {{"scalar", DirectKernel::Scalar},
     {"simd", DirectKernel::Simd},
     {"global", DirectKernel::Global},
     {"register", DirectKernel::Register},
     {"shared", DirectKernel::Shared},
     {"unrolled", DirectKernel::Unrolled},
     {"symmetric", DirectKernel::Symmetric}}};

/// The kernels that a kind of device has, from the plainest to the fastest.
std::span<const DirectKernel> directKernelsOn(bool gpu);

DirectKernel fastestDirectKernel(bool gpu, std::int64_t particleCount);
int fastestDirectBlockSize(DirectKernel kernel, std::int64_t particleCount);

/// Blocks are whole warps.
inline constexpr int directBlockSizeStep = 32;
inline constexpr int maxDirectBlockSize = 512;

/// The most that the GPU's symmetric kernel keeps of partial sums, unless one round needs more.
inline constexpr std::int64_t partialSumBytes = std::int64_t{512} << 20;

/// How to sum over all pairs, with open boundaries. The precision is that of the particles,
/// unless it is `mixed`.
struct DirectConfig {
    double gravitationalConstant = 1;
    Softening softening{};
    DirectKernel kernel = DirectKernel::Symmetric;
    int blockSize = 128;      ///< Threads per block on a GPU.
    bool selfGravity = true;  ///< Without it, the bodies feel only external potentials.
    bool mixed = false;
};

/// An upper bound on the bytes that its force and integrator take on their device, in double
/// precision.
double deviceBytes(const DirectConfig& config, std::int64_t particleCount);

/// The bodies as a pair kernel sees them. Lengths are scaled to be of order 1, which keeps
/// 1 / r^3 inside single precision in any system of units, and the heaviest mass is 1.
template <class Real>
struct PairProblem {
    const PointMass<Real>* bodies;
    int count;
    Real softeningSquared;
    bool equalMasses;
};

/// What the search for the closest encounter needs besides.
template <class Real>
struct Motions {
    const Vec3<Real>* velocity;
    Real lengthScale;            ///< Takes a length to the scaled units.
    Real gravitationalConstant;  ///< In the scaled units.

    [[nodiscard]] PMSIM_HD Real rateSquared(const PointMass<Real>& one,
                                            const PointMass<Real>& other,
                                            const Vec3<Real>& relativeVelocity,
                                            Real softeningSquared) const {
        return Pair<Real>(one.position, other.position, softeningSquared)
            .encounterRateSquared(relativeVelocity * lengthScale,
                                  (one.mass + other.mass) * gravitationalConstant);
    }
};

/// Visits each unordered pair of tiles once, in rounds. In round d, tile i meets tile i + d
/// (cyclically), so within a round no two meetings add to the same side of one tile.
struct TilePairing {
    int tiles;

    [[nodiscard]] PMSIM_HD int rounds() const { return tiles / 2 + 1; }
    [[nodiscard]] PMSIM_HD int partner(int tile, int round) const { return (tile + round) % tiles; }

    /// With an even count, the last round would otherwise hold each meeting twice.
    [[nodiscard]] PMSIM_HD bool meets(int tile, int round) const {
        return 2 * round < tiles || tile < round;
    }
};

}  // namespace pmsim
