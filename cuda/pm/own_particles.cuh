#pragma once

#include <cstdint>

#include "cuda/pm/block_window.cuh"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

struct Particle {
    Vec3f position;
    Vec3f velocity;
    float quanta;
};

/// One thread's share of a chunk. A set of these particles is a word with a bit for each.
///
/// Particles are read and written once a step. Marking that traffic as streaming keeps the meshes
/// in the L2 cache.
class OwnParticles {
public:
    using Set = std::uint32_t;
    static constexpr int maxChunkSize = 32 * sweepBlockSize;

    __device__ OwnParticles(const ParticleView& particles, const Chunk& chunk)
        : particles_(particles),
          // Warps start on whole cache lines.
          first_(chunk.begin / lanesPerWarp * lanesPerWarp + threadInBlock()),
          end_(chunk.end) {
        if (first_ < chunk.begin) first_ += sweepBlockSize;
    }

    /// Calls `action(i, particle, set of that one)` for each, once the windows are ready. The
    /// next particles are always on their way to the L2 cache meanwhile.
    template <class Action>
    __device__ void forEach(const Action& action) const {
        const float* const sector = ownSector();
        const auto prefetch = [&](std::uint32_t i) {
            if (sector != nullptr && (i | (lanesPerWarp - 1)) < end_) {
                asm volatile("prefetch.global.L2 [%0];" ::"l"(sector + i));
            }
        };
        for (int round = 0; round < roundsAhead; ++round) prefetch(first_ + round * sweepBlockSize);
        waitForWindows();
        Set member = 1;
        for (std::uint32_t i = first_; i < end_; i += sweepBlockSize, member <<= 1) {
            const Particle particle = load(i);
            prefetch(i + roundsAhead * sweepBlockSize);
            action(i, particle, member);
        }
    }

    /// Calls `action(i, particle)` for each member of `set`.
    template <class Action>
    __device__ void forEachOf(Set set, const Action& action) const {
        for (; set != 0; set &= set - 1) {
            const std::uint32_t i = first_ + (__ffs(static_cast<int>(set)) - 1) * sweepBlockSize;
            action(i, load(i));
        }
    }

    __device__ void storePosition(std::uint32_t i, const Vec3f& position) const {
        store(particles_.position, i, position);
    }
    __device__ void storeVelocity(std::uint32_t i, const Vec3f& velocity) const {
        store(particles_.velocity, i, velocity);
    }

private:
    static constexpr int roundsAhead = 2;

    /// A warp's next round is four 32-byte sectors in each of up to seven arrays, so one
    /// instruction can ask for it all. This lane's sector lies at the result plus its particle's
    /// index; null for a lane with no sector.
    __device__ const float* ownSector() const {
        const int lane = threadInBlock() % lanesPerWarp;
        const int array = lane / 4;
        const float* start = array == 6 ? particles_.mass : nullptr;
        if (array < 6)
            start = (array < 3 ? particles_.position : particles_.velocity).column[array % 3];
        return start == nullptr ? nullptr : start + (lane % 4 * 8 - lane);
    }

    __device__ Particle load(std::uint32_t i) const {
        const auto vector = [i](const VectorColumns& from) -> Vec3f {
            return {__ldcs(from.column.x + i), __ldcs(from.column.y + i),
                    __ldcs(from.column.z + i)};
        };
        return {vector(particles_.position), vector(particles_.velocity), particles_.massOf(i)};
    }

    __device__ static void store(const VectorColumns& to, std::uint32_t i, const Vec3f& value) {
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            asm volatile("st.global.cs.f32 [%0], %1;" ::"l"(to.column[axis] + i), "f"(value[axis])
                         : "memory");
        }
    }

    const ParticleView& particles_;
    std::uint32_t first_;
    std::uint32_t end_;
};

}  // namespace pmsim::gpu
