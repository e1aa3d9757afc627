#include "cuda/pm/sweeper.cuh"

#include <algorithm>
#include <utility>

#include "cuda/pm/block_window.cuh"
#include "cuda/pm/own_particles.cuh"

namespace pmsim::gpu {
namespace {

/// Two blocks on a multiprocessor let one stream particles while the other copies its window.
#if __CUDA_ARCH__ == 750
constexpr int blocksPerMultiprocessor = 1;
#else
constexpr int blocksPerMultiprocessor = 2;
#endif

/// What a kernel need do for particles that feel a whole periodic mesh and nothing else.
struct PlainRules {
    __device__ static const PeriodicGeometry& geometryOf(const Sweep& sweep) { return sweep.mesh; }
    __device__ static GravityAndEnergy totalAt(const Sweep& /*sweep*/, const Vec3f& /*position*/,
                                               const Gravity& onCloud) {
        return GravityAndEnergy::inMesh(onCloud);
    }
};

struct GeneralRules {
    __device__ static const MeshGeometry& geometryOf(const Sweep& sweep) { return sweep.mesh; }
    __device__ static GravityAndEnergy totalAt(const Sweep& sweep, const Vec3f& position,
                                               const Gravity& onCloud) {
        return sweep.totalAt(position, onCloud);
    }
};

// Both kernels put strays off until after their main loop. A warp then waits for global memory
// once rather than at every stray, and the slow path takes no registers from the fast one.

template <class Scheme, class Stencil, class Rules>
__global__ void __launch_bounds__(sweepBlockSize, blocksPerMultiprocessor)
    stepKernel(const __grid_constant__ SweepLaunch launch, Quanta* strayCount) {
    const Sweep& sweep = launch.sweep;
    const auto& mesh = Rules::geometryOf(sweep);
    const Chunk chunk = launch.chunks[blockIdx.x];
    const BlockWindow<Scheme, Stencil> window(launch, chunk, sharedMemory<float>());
    const OwnParticles own(sweep.particles, chunk);
    if (sweep.moving) window.loadPotential();
    if (sweep.depositing) window.clearMass();

    const auto move = [&](std::uint32_t i, const Particle& old, const Gravity& onCloud) {
        const Vec3f velocity = sweep.leap.kick(
            old.velocity, Rules::totalAt(sweep, old.position, onCloud).gravity.acceleration);
        const Vec3f position = mesh.wrap(sweep.leap.drift(old.position, velocity));
        own.storeVelocity(i, velocity);
        own.storePosition(i, position);
        return position;
    };
    const auto depositStray = [&](const Vec3f& position, float quanta) {
        if (sweep.depositing && mesh.holds(position))
            depositAtomically(Cloud<Scheme>::at(position, mesh), quanta, sweep.mass);
    };

    OwnParticles::Set unmoved = 0;
    OwnParticles::Set undeposited = 0;
    int leavers = 0;
    own.forEach([&](std::uint32_t i, const Particle& old, OwnParticles::Set member) {
        const auto before = Cloud<Scheme>::at(old.position, mesh);
        const int oldPlace = window.locate(before);
        if (oldPlace < 0) {
            unmoved |= member;
            return;
        }
        const Vec3f position =
            sweep.moving ? move(i, old, window.gravityAt(before, oldPlace)) : old.position;
        if (!mesh.holds(position)) return;
        const auto after = Cloud<Scheme>::at(position, mesh);
        const int newPlace = window.locate(after);
        if (newPlace < 0 || old.quanta >= narrowQuantaLimit) {
            undeposited |= member;
            leavers += newPlace < 0 ? 1 : 0;
            return;
        }
        if (sweep.depositing) window.deposit(after, newPlace, old.quanta);
    });

    const int strays = warpSum(chunk.hasWindow ? __popc(unmoved) + leavers : 0);
    if (strays > 0 && threadInBlock() % lanesPerWarp == 0) addAtomically(*strayCount, strays);
    own.forEachOf(unmoved, [&](std::uint32_t i, const Particle& old) {
        const auto cloud = Cloud<Scheme>::at(old.position, mesh);
        depositStray(sweep.moving ? move(i, old, sweep.gravityOn<Stencil>(cloud)) : old.position,
                     old.quanta);
    });
    own.forEachOf(undeposited, [&](std::uint32_t /*i*/, const Particle& moved) {
        depositStray(moved.position, moved.quanta);
    });
    __syncthreads();
    if (sweep.depositing) window.flushMass();
}

/// Adds every thread's `sums` to `totals`. `scratch` is shared memory for one ExactTotals a warp
/// that no thread still needs.
__device__ void addBlock(const ExactTotals& sums, ExactTotals* totals, ExactTotals* scratch) {
    const int thread = threadInBlock();
    PMSIM_UNROLL
    for (int quantity = 0; quantity < ExactTotals::quantities; ++quantity) {
        const double warpCoarse = warpSum(sums.coarse[quantity]);
        const double warpFine = warpSum(sums.fine[quantity]);
        if (thread % lanesPerWarp != 0) continue;
        scratch[thread / lanesPerWarp].coarse[quantity] = warpCoarse;
        scratch[thread / lanesPerWarp].fine[quantity] = warpFine;
    }
    __syncthreads();
    if (thread >= ExactTotals::quantities) return;
    double blockCoarse = 0;
    double blockFine = 0;
    for (int warp = 0; warp < sweepBlockSize / lanesPerWarp; ++warp) {
        blockCoarse += scratch[warp].coarse[thread];
        blockFine += scratch[warp].fine[thread];
    }
    atomicAdd(&totals->coarse[thread], blockCoarse);
    atomicAdd(&totals->fine[thread], blockFine);
}

template <class Scheme, class Stencil>
__global__ void __launch_bounds__(sweepBlockSize)
    kickAndSumKernel(const __grid_constant__ SweepLaunch launch,
                     const ExactTotals::Splitters splitters, ExactTotals* totals,
                     Gravity* gravityOut) {
    const Sweep& sweep = launch.sweep;
    const Chunk chunk = launch.chunks[blockIdx.x];
    const BlockWindow<Scheme, Stencil> window(launch, chunk, sharedMemory<float>());
    const OwnParticles own(sweep.particles, chunk);
    window.loadPotential();

    ExactTotals sums{};
    const auto kickAndSum = [&](std::uint32_t i, const Particle& old, const Gravity& onCloud) {
        const GravityAndEnergy total = sweep.totalAt(old.position, onCloud);
        const Vec3f velocity = sweep.leap.kick(old.velocity, total.gravity.acceleration);
        own.storeVelocity(i, velocity);
        sums.add(sweep.conservedTerms(old.quanta, old.position, velocity, total.energy), splitters);
        if (gravityOut != nullptr) gravityOut[i] = total.gravity;
    };

    OwnParticles::Set strays = 0;
    own.forEach([&](std::uint32_t i, const Particle& old, OwnParticles::Set member) {
        const auto cloud = Cloud<Scheme>::at(old.position, sweep.mesh);
        if (const int place = window.locate(cloud); place >= 0) {
            kickAndSum(i, old, window.gravityAt(cloud, place));
        } else {
            strays |= member;
        }
    });
    own.forEachOf(strays, [&](std::uint32_t i, const Particle& old) {
        kickAndSum(i, old, sweep.gravityOn<Stencil>(Cloud<Scheme>::at(old.position, sweep.mesh)));
    });
    __syncthreads();
    addBlock(sums, totals, sharedMemory<ExactTotals>());
}

std::size_t windowBytes(int tileDepth) {
    return windowWords(tileDepth) * sizeof(float);
}

/// The figures are the best of those timed on an H100, for a disc and for a uniform box.
TilingPolicy choosePolicy(std::int64_t particleCount) {
    // Deeper tiles take shared memory from the L1 cache, which costs more than they save.
    const std::size_t available = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    const int depth = 2 * windowBytes(8) <= available ? 8 : 4;

    // Large chunks spread the cost of a window. Small runs aim just under four chunks for each
    // multiprocessor, which is two rounds of resident blocks.
    const std::int64_t chunksWanted = 7 * deviceAttribute(cudaDevAttrMultiProcessorCount) / 2;
    const auto chunkSize =
        std::clamp(particleCount / chunksWanted, std::int64_t{2} * sweepBlockSize,
                   std::int64_t{OwnParticles::maxChunkSize});
    return {.tileCells = {depth, tileWidth, tileWidth},
            .maxChunkSize = static_cast<std::uint32_t>(chunkSize),
            .minWindowLoad = 256,
            .sortCostInStrays = 0.015};
}

}  // namespace

Sweeper::Sweeper(std::int64_t particleCount)
    : policy_(choosePolicy(particleCount)),
      strays_(1),
      straysOnHost_(makePinned<Quanta>()),
      stepped_(makeEvent()),
      sideStream_(makeStream()),
      totals_(1),
      totalsOnHost_(makePinned<ExactTotals>()) {
    strays_.setToZero();
}

void Sweeper::setChunks(const std::vector<Chunk>& chunks) {
    chunkCount_ = chunks.size();
    if (chunkCount_ > chunks_.size()) chunks_ = DeviceArray<Chunk>(2 * chunkCount_);
    // A copy from pageable memory has read its source by the time that it returns.
    copyAsync(chunks.data(), chunkCount_, chunks_.data());
}

void Sweeper::step(const Sweep& sweep) {
    withSchemeAndStencil(sweep, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        launchWithSharedMemory(sweep.isPlain() && !sweep.mesh.slab.isCut()
                                   ? stepKernel<Scheme, Stencil, PlainRules>
                                   : stepKernel<Scheme, Stencil, GeneralRules>,
                               gridWith(2), launchOf(sweep), strays_.data());
    });
    PMSIM_CHECK(cudaEventRecord(stepped_.get(), cudaStreamPerThread));
}

std::uint64_t Sweeper::takeStrayCount() {
    PMSIM_CHECK(cudaStreamWaitEvent(sideStream_.get(), stepped_.get()));
    copyAsync(strays_.data(), 1, straysOnHost_.get(), sideStream_.get());
    waitForStream(sideStream_.get());
    return *straysOnHost_ - std::exchange(straysTaken_, *straysOnHost_);
}

Conserved Sweeper::kickAndSum(const Sweep& sweep, const ExactTotals::Splitters& splitters,
                              Gravity* gravity) {
    totals_.setToZero();
    withSchemeAndStencil(sweep, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        launchWithSharedMemory(kickAndSumKernel<Scheme, Stencil>, gridWith(1), launchOf(sweep),
                               splitters, totals_.data(), gravity);
    });
    copyAsync(totals_.data(), 1, totalsOnHost_.get());
    waitForStream();
    return totalsOnHost_->rounded();
}

SweepLaunch Sweeper::launchOf(const Sweep& sweep) const {
    return {.sweep = sweep, .chunks = chunks_.data(), .tileDepth = policy_.tileCells.x};
}

Grid Sweeper::gridWith(int windows) const {
    return {.blocks = dim3(chunkCount_),
            .threads = dim3(windowWidth, windowWidth),
            .sharedBytes = windows * windowBytes(policy_.tileCells.x)};
}

}  // namespace pmsim::gpu
