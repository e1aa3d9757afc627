#include "cuda/sweeper.cuh"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cuda/block_window.cuh"

namespace pmsim::gpu {
namespace {

// Particles are read and written once a step. Marking that traffic as streaming keeps the meshes
// in the L2 cache.

__device__ Vec3f loadStreaming(const VectorColumns& from, std::uint32_t i) {
    return {__ldcs(from.column.x + i), __ldcs(from.column.y + i), __ldcs(from.column.z + i)};
}

__device__ void storeStreaming(const VectorColumns& to, std::uint32_t i, const Vec3f& value) {
    __stcs(to.column.x + i, value.x);
    __stcs(to.column.y + i, value.y);
    __stcs(to.column.z + i, value.z);
}

struct Particle {
    Vec3f position;
    Vec3f velocity;
    float quanta;
};

/// Calls `action(i, particle)` for this thread's share of the chunk, once the window is ready.
/// The next particle is always on its way while the current one is worked on.
template <class BlockWindow, class Action>
__device__ void forOwnParticles(const ParticleView& particles, const Chunk& chunk,
                                const Action& action) {
    const auto load = [&](std::uint32_t i) -> Particle {
        if (i >= chunk.end) return {};
        return {loadStreaming(particles.position, i), loadStreaming(particles.velocity, i),
                particles.quantaOf(i)};
    };
    // Warps start on whole cache lines.
    std::uint32_t i = (chunk.begin & ~31U) + BlockWindow::thread();
    if (i < chunk.begin) i += sweepBlockSize;
    Particle next = load(i);
    BlockWindow::waitUntilReady();
    for (; i < chunk.end; i += sweepBlockSize) {
        const Particle current = next;
        next = load(i + sweepBlockSize);
        action(i, current);
    }
}

/// Two blocks on a multiprocessor let one stream particles while the other copies its window.
#if __CUDA_ARCH__ == 750
constexpr int blocksPerMultiprocessor = 1;
#else
constexpr int blocksPerMultiprocessor = 2;
#endif

template <class Scheme, class Stencil>
__global__ void __launch_bounds__(sweepBlockSize, blocksPerMultiprocessor)
    stepKernel(const __grid_constant__ SweepLaunch launch, Quanta* strayCount) {
    extern __shared__ float shared[];
    const Sweep& sweep = launch.sweep;
    const Chunk chunk = launch.chunks[blockIdx.x];
    using Window = BlockWindow<Scheme, Stencil>;
    const Window window(launch, chunk, shared);
    window.loadPotential();
    window.clearMass();

    int strays = 0;
    forOwnParticles<Window>(sweep.particles, chunk, [&](std::uint32_t i, const Particle& old) {
        const Vec3f acceleration = window.gravityAt(old.position, strays).acceleration;
        const Vec3f velocity = sweep.leap.kick(old.velocity, acceleration);
        const Vec3f position = sweep.mesh.wrap(sweep.leap.drift(old.position, velocity));
        storeStreaming(sweep.particles.velocity, i, velocity);
        storeStreaming(sweep.particles.position, i, position);
        window.deposit(position, old.quanta);
    });
    __syncthreads();
    window.flushMass();

    strays = warpSum(strays);
    if (strays > 0 && Window::thread() % lanesPerWarp == 0) addAtomically(*strayCount, strays);
}

template <class Scheme, class Stencil>
__global__ void __launch_bounds__(sweepBlockSize)
    synchroniseKernel(const __grid_constant__ SweepLaunch launch,
                      const ExactTotals::Splitters splitters, ExactTotals* totals,
                      Gravity* gravityOut) {
    extern __shared__ float shared[];
    const Sweep& sweep = launch.sweep;
    const Chunk chunk = launch.chunks[blockIdx.x];
    using Window = BlockWindow<Scheme, Stencil>;
    const Window window(launch, chunk, shared);
    window.loadPotential();

    int strays = 0;
    ExactTotals sums{};
    forOwnParticles<Window>(sweep.particles, chunk, [&](std::uint32_t i, const Particle& old) {
        const Gravity gravity = window.gravityAt(old.position, strays);
        const Vec3f velocity = sweep.leap.kick(old.velocity, gravity.acceleration);
        storeStreaming(sweep.particles.velocity, i, velocity);
        sums.add(sweep.conservedTerms(old.quanta, old.position, velocity, gravity.potential),
                 splitters);
        if (gravityOut != nullptr) gravityOut[i] = gravity;
    });
    __syncthreads();
    sums.addBlockTo(totals, reinterpret_cast<ExactTotals*>(shared));
}

std::size_t windowBytes(int tileDepthShift) {
    return windowWords(1 << tileDepthShift) * sizeof(float);
}

double tune(const char* name, double fallback) { const char* v = std::getenv(name); return v ? std::atof(v) : fallback; } // TUNE

TilingPolicy choosePolicy(std::int64_t particleCount) {
    // The deepest tile whose two windows fit in a block's shared memory.
    const std::size_t available = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    int depthShift = static_cast<int>(tune("T_DEPTH", tileWidthShift));
    while (depthShift > 0 && 2 * windowBytes(depthShift) > available) --depthShift;

    // Large chunks spread the cost of a window, but every multiprocessor needs several.
    const std::int64_t chunksWanted = tune("T_WAVES", 4) * deviceAttribute(cudaDevAttrMultiProcessorCount);
    const auto chunkSize = std::clamp<std::int64_t>(particleCount / chunksWanted,
                                                    std::int64_t{2} * sweepBlockSize, 1 << 14);
    return {.tileShift = {depthShift, tileWidthShift, tileWidthShift},
            .maxChunkSize = static_cast<std::uint32_t>(chunkSize),
            .minWindowLoad = static_cast<std::uint32_t>(tune("T_MIN", 512)),
            .sortCostInStrays = tune("T_SORT", 0.1)};
}

}  // namespace

Sweeper::Sweeper(const PmConfig& config, std::int64_t particleCount, const ConservedBounds& bounds)
    : config_(config),
      policy_(choosePolicy(particleCount)),
      strays_(1),
      straysOnHost_(makePinned<Quanta>()),
      stepped_(makeEvent()),
      sideStream_(makeStream()),
      splitters_(bounds, particleCount),
      totals_(1),
      totalsOnHost_(makePinned<ExactTotals>()) {
    strays_.setToZero();
    withSchemeAndStencil(config_, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        const auto allow = [](auto kernel, const Grid& grid) {
            PMSIM_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             static_cast<int>(grid.sharedBytes)));
        };
        allow(stepKernel<Scheme, Stencil>, gridWith(2));
        allow(synchroniseKernel<Scheme, Stencil>, gridWith(1));
    });
}

void Sweeper::setChunks(const std::vector<Chunk>& chunks) {
    chunkCount_ = chunks.size();
    if (chunkCount_ > chunks_.size()) chunks_ = DeviceArray<Chunk>(2 * chunkCount_);
    // A copy from pageable memory has read its source by the time that it returns.
    copyAsync(chunks.data(), chunkCount_, chunks_.data());
}

void Sweeper::step(const Sweep& sweep) {
    withSchemeAndStencil(config_, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        launch(stepKernel<Scheme, Stencil>, gridWith(2), launchOf(sweep), strays_.data());
    });
    PMSIM_CHECK(cudaEventRecord(stepped_.get(), cudaStreamPerThread));
}

std::uint64_t Sweeper::takeStrayCount() {
    PMSIM_CHECK(cudaStreamWaitEvent(sideStream_.get(), stepped_.get()));
    copyAsync(strays_.data(), 1, straysOnHost_.get(), sideStream_.get());
    waitForStream(sideStream_.get());
    return *straysOnHost_ - std::exchange(straysTaken_, *straysOnHost_);
}

Conserved Sweeper::synchronise(const Sweep& sweep, Gravity* gravity) {
    totals_.setToZero();
    withSchemeAndStencil(config_, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        launch(synchroniseKernel<Scheme, Stencil>, gridWith(1), launchOf(sweep), splitters_,
               totals_.data(), gravity);
    });
    copyAsync(totals_.data(), 1, totalsOnHost_.get());
    waitForStream();
    return totalsOnHost_->rounded();
}

SweepLaunch Sweeper::launchOf(const Sweep& sweep) const {
    return {.sweep = sweep, .chunks = chunks_.data(), .tileDepth = 1 << policy_.tileShift.x};
}

Grid Sweeper::gridWith(int windows) const {
    return {.blocks = dim3(chunkCount_),
            .threads = dim3(windowWidth, windowWidth),
            .sharedBytes = windows * windowBytes(policy_.tileShift.x)};
}

}  // namespace pmsim::gpu
