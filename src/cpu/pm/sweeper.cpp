// A chunk goes through the stages in batches that stay in the L1 cache. The arithmetic stages use
// SIMD across particles; the gather uses it across the components of gravity.
#include "cpu/pm/sweeper.hpp"

#include <omp.h>

#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "cpu/pm/windows.hpp"
#include "cpu/pm/work_shares.hpp"
#include "cpu/simd_clones.hpp"

namespace pmsim::cpu {

struct SweepWorkspace {
    GravityWindow gravity;
    MassWindow mass;
};

namespace {

constexpr int batchSize = 256;
constexpr int floatsPerLine = 16;

template <class T>
using Batch = std::array<T, batchSize>;

template <int Nodes>
struct NodeRow {
    static constexpr std::size_t bytes = std::bit_ceil<unsigned>(Nodes) * sizeof(Quad);
    using Type [[gnu::vector_size(bytes)]] = float;
};

// These two are the same for every scheme, and are kept out of line so as to be compiled once.

[[gnu::noinline]] GravityAndEnergy totalAt(const Sweep& sweep, const Vec3f& position,
                                           const Gravity& onCloud) {
    return sweep.totalAt(position, onCloud);
}

/// Turns the gravity on a batch's clouds into that of `totalAt`, one potential at a time.
[[gnu::noinline]] PMSIM_SIMD_CLONES void completeGravity(const Sweep& sweep, std::int64_t first,
                                                         int count,
                                                         GravityColumns<batchSize>& gravity) {
    const VectorColumns position = sweep.particles.position;
    const MeshGeometry mesh = sweep.mesh;
    int outside = 0;
    for (int n = 0; n < count; ++n) outside += mesh.holds(position.load(first + n)) ? 0 : 1;
    for (int n = 0; outside > 0 && n < count; ++n) {
        const Vec3f here = position.load(first + n);
        if (!mesh.holds(here)) gravity.set(n, sweep.fromOutside(gravity.gravity(n), here));
    }
    sweep.external.forEachTerm([&](const Vec3f& /*centre*/, const auto& gravityAt) {
        PMSIM_INDEPENDENT
        for (int n = 0; n < count; ++n) {
            const Vec3f a = gravityAt(position.load(first + n)).acceleration;
            gravity.x[n] += a.x;
            gravity.y[n] += a.y;
            gravity.z[n] += a.z;
        }
    });
}

/// One thread's pass over one chunk.
template <class Scheme, class Stencil>
class ChunkPass {
public:
    ChunkPass(const Sweep& sweep, const Chunk& chunk, SweepWorkspace& work)
        : sweep_(sweep),
          chunk_(chunk),
          window_(chunk, sweep.mesh.cells, tileCells, windowNodes, support, 0),
          work_(work) {}

    /// Returns the number of strays.
    PMSIM_SIMD_CLONES std::uint64_t step(const SharedMassMesh& mesh) {
        forEachBatch([&] {
            if (sweep_.moving && !sweep_.isPlain())
                completeGravity(sweep_, first_, count_, gravity_);
            if (sweep_.moving) kickAndDrift();
            deposit(mesh);
        });
        if (!chunk_.hasWindow) return 0;
        work_.mass.flush(window_, mesh);
        return strays_;
    }

    PMSIM_SIMD_CLONES Conserved kickAndSum(Gravity* gravityOut) {
        Conserved sums;
        forEachBatch([&] {
            const ParticleView& particles = sweep_.particles;
            for (int n = 0; n < count_; ++n) {
                const std::int64_t i = first_ + n;
                const Vec3f position = particles.position.load(i);
                const GravityAndEnergy total = sweep_.isPlain()
                                                   ? GravityAndEnergy::inMesh(gravity_.gravity(n))
                                                   : totalAt(sweep_, position, gravity_.gravity(n));
                const Vec3f velocity =
                    sweep_.leap.kick(particles.velocity.load(i), total.gravity.acceleration);
                particles.velocity.store(i, velocity);
                sums +=
                    sweep_.conservedTerms(particles.massOf(i), position, velocity, total.energy);
                if (gravityOut != nullptr) gravityOut[i] = total.gravity;
            }
        });
        return sums;
    }

private:
    static constexpr int support = Scheme::support;
    static constexpr int cloudNodes = support * support * support;
    static constexpr Int3 cloudStride = stridesOf({support, support, support});

    /// A cloud's nodes along z, and for TSC one more that is not used.
    using Row = NodeRow<support>::Type;

    /// Calls `action` with the simplest geometry that gives the mesh's bits.
    template <class Action>
    void withGeometry(const Action& action) const {
        if (sweep_.isPlain() && !sweep_.mesh.slab.isCut()) {
            action(PeriodicGeometry(sweep_.mesh));
        } else {
            action(sweep_.mesh);
        }
    }

    /// Calls `action` for each batch, once its gravity is gathered.
    template <class Action>
    void forEachBatch(const Action& action) {
        if (chunk_.hasWindow && sweep_.moving)
            work_.gravity.fill<Stencil>(window_, sweep_.potential, sweep_.mesh.cellsPerLength);
        const std::int64_t end = chunk_.end;
        for (first_ = chunk_.begin; first_ < end; first_ += batchSize) {
            count_ = static_cast<int>(std::min<std::int64_t>(batchSize, end - first_));
            if (sweep_.moving) {
                withGeometry([&](const auto& mesh) { locateClouds(mesh); });
                gather();
            }
            action();
        }
    }

    template <class Geometry>
    void locateClouds(const Geometry mesh) {
        const VectorColumns position = sweep_.particles.position;
        const Window window = window_;
        PMSIM_INDEPENDENT
        for (int n = 0, count = count_; n < count; ++n) {
            const auto cloud = Cloud<Scheme>::at(position.load(first_ + n), mesh);
            place_[n] = window.locate(cloud.first(), windowStride);
            if constexpr (support > 1) {
                PMSIM_UNROLL
                for (int node = 0; node < support; ++node) {
                    weight_.x[node][n] = cloud.x.weight[node];
                    weight_.y[node][n] = cloud.y.weight[node];
                    weight_.z[node][n] = cloud.z.weight[node];
                }
            }
        }
    }

    /// The weights of a located cloud.
    [[nodiscard]] Cloud<Scheme> weightsOf(int n) const {
        Cloud<Scheme> cloud{};
        if constexpr (support > 1) {
            PMSIM_UNROLL
            for (int node = 0; node < support; ++node) {
                cloud.x.weight[node] = weight_.x[node][n];
                cloud.y.weight[node] = weight_.y[node][n];
                cloud.z.weight[node] = weight_.z[node][n];
            }
        }
        return cloud;
    }

    /// The gather touches no main memory, so it can hide the wait for what comes after it.
    PMSIM_HD void prefetch(std::int64_t i) const {
        const ParticleView& particles = sweep_.particles;
        const std::int64_t next = std::min(i + batchSize, particles.count - 1);
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            __builtin_prefetch(particles.velocity.column[axis] + i, 1);
            __builtin_prefetch(particles.position.column[axis] + next, 1);
        }
    }

    void gather() {
        const GravityWindow::Node* nodes = work_.gravity.nodes();
        for (int n = 0, count = count_; n < count; ++n) {
            if (n % floatsPerLine == 0) prefetch(first_ + n);
            if (place_[n] < 0) [[unlikely]] {
                gatherStray(n);
                continue;
            }
            const GravityWindow::Node* first = nodes + place_[n];
            const Cloud<Scheme> cloud = weightsOf(n);
            const Row row = cloud.meanOverRows([&](int i, int j) {
                Row values;
                std::memcpy(&values, first + dot(Int3{i, j, 0}, windowStride), sizeof(Row));
                return values;
            });
            std::array<Quad, support> quads;
            unrolled<support>([&](auto k) {
                constexpr int at = 4 * decltype(k)::value;
                quads[k] = __builtin_shufflevector(row, row, at, at + 1, at + 2, at + 3);
            });
            gathered_[n] = cloud.meanAlongZ([&](int k) { return quads[k]; });
        }
        gravity_.fromRecords(gathered_.data(), count_);
    }

    [[gnu::noinline]] void gatherStray(int n) {
        gathered_[n] = std::bit_cast<Quad>(sweep_.gravityOn<Stencil>(
            Cloud<Scheme>::at(sweep_.particles.position.load(first_ + n), sweep_.mesh)));
    }

    void kickAndDrift() {
        if (sweep_.mesh.periodic) {
            kickAndDrift(
                [mesh = PeriodicGeometry(sweep_.mesh)](const Vec3f& p) { return mesh.wrap(p); });
        } else {
            kickAndDrift(std::identity{});
        }
    }

    template <class Wrap>
    void kickAndDrift(const Wrap wrap) {
        const ParticleView particles = sweep_.particles;
        const Leap<float> leap = sweep_.leap;
        PMSIM_INDEPENDENT
        for (int n = 0, count = count_; n < count; ++n) {
            const std::int64_t i = first_ + n;
            const Vec3f velocity = leap.kick(particles.velocity.load(i),
                                             Vec3f{gravity_.x[n], gravity_.y[n], gravity_.z[n]});
            particles.velocity.store(i, velocity);
            particles.position.store(i, wrap(leap.drift(particles.position.load(i), velocity)));
        }
    }

    void deposit(const SharedMassMesh& mesh) {
        const ParticleView& particles = sweep_.particles;
        Batch<float> common;
        if (particles.mass == nullptr) common.fill(particles.commonMass);
        const float* quanta = particles.mass != nullptr ? particles.mass + first_ : common.data();
        withGeometry([&](const auto& geometry) { computeShares(geometry, quanta); });

        // Added two at a time, a neighbour's overlapping nodes would stall on each other's stores.
        volatile Quanta* nodes = work_.mass.nodes();
        const bool depositing = sweep_.depositing;
        for (int n = 0, count = count_; n < count; ++n) {
            if (place_[n] < 0) [[unlikely]] {
                if (depositing) depositStray(n, mesh);
                strays_ += sweep_.particles.massOf(first_ + n) < narrowQuantaLimit ? 1 : 0;
                continue;
            }
            if (!depositing) continue;
            volatile Quanta* first = nodes + place_[n];
            Cloud<Scheme>::forEachOffset([&](const Int3& offset) {
                volatile Quanta& node = first[dot(offset, windowStride)];
                node = node + share_[dot(offset, cloudStride)][n];
            });
        }
    }

    /// Locates the clouds at the new positions. A particle too heavy for 32 bits gets no place.
    template <class Geometry>
    void computeShares(const Geometry mesh, const float* quantaOf) {
        const VectorColumns position = sweep_.particles.position;
        const Window window = window_;
        PMSIM_INDEPENDENT
        for (int n = 0, count = count_; n < count; ++n) {
            const Vec3f here = position.load(first_ + n);
            const auto cloud = Cloud<Scheme>::at(here, mesh);
            const int place = window.locate(cloud.first(), windowStride);
            const float own = quantaOf[n];
            const float quanta = mesh.holds(here) ? own : 0;
            const bool narrow = quanta < narrowQuantaLimit;
            place_[n] = narrow ? place : -1;
            cloud.spread(narrow ? quanta : 0, [&](const Int3& offset, float share) {
                share_[dot(offset, cloudStride)][n] = roundToQuanta<std::int32_t>(share);
            });
        }
    }

    [[gnu::noinline]] void depositStray(int n, const SharedMassMesh& mesh) const {
        const ParticleView& particles = sweep_.particles;
        const Vec3f position = particles.position.load(first_ + n);
        if (!sweep_.mesh.holds(position)) return;
        mesh.add(Cloud<Scheme>::at(position, sweep_.mesh), particles.massOf(first_ + n));
    }

    const Sweep& sweep_;
    Chunk chunk_;
    Window window_;
    SweepWorkspace& work_;
    std::uint64_t strays_ = 0;

    // The current batch.
    std::int64_t first_ = 0;
    int count_ = 0;
    alignas(64) Batch<int> place_;  ///< In the window; negative for a stray.
    alignas(64) Vec3<std::array<Batch<float>, support>> weight_;
    std::array<Quad, batchSize> gathered_{};
    GravityColumns<batchSize> gravity_;
    alignas(64) std::array<Batch<std::uint32_t>, cloudNodes> share_;
};

}  // namespace

Sweeper::Sweeper(std::int64_t /*particleCount*/) : workspaces_(omp_get_max_threads()) {
    for (auto& work : workspaces_) work = std::make_unique<SweepWorkspace>();
}

Sweeper::~Sweeper() = default;

TilingPolicy Sweeper::policy() {
    return {.tileCells = tileCells,
            .maxChunkSize = 1 << 16,
            .minWindowLoad = 256,
            .sortCostInStrays = 0.08};
}

void Sweeper::step(const Sweep& sweep) {
    const std::size_t rows = std::size_t{1} * sweep.mass.cells.x * sweep.mass.cells.y;
    if (rowLocks_.size() < rows) rowLocks_ = std::vector<std::atomic_flag>(rows);
    const SharedMassMesh mesh{.mass = sweep.mass, .rowLocks = rowLocks_.data()};
    withSchemeAndStencil(sweep, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        std::atomic<std::uint64_t> strays = 0;
        shareOut(chunks_.size(), workspaces_.size(), [&](std::size_t c, std::size_t thread) {
            strays +=
                ChunkPass<Scheme, Stencil>(sweep, chunks_[c], *workspaces_[thread]).step(mesh);
        });
        strays_ += strays;
    });
}

// Chunks are summed in a fixed order, so the CPU needs no splitters to be reproducible.
Conserved Sweeper::kickAndSum(const Sweep& sweep, const ExactTotals::Splitters& /*splitters*/,
                              Gravity* gravity) {
    std::vector<Conserved> byChunk(chunks_.size());
    withSchemeAndStencil(sweep, [&]<class Scheme, class Stencil>(Scheme, Stencil) {
        shareOut(chunks_.size(), workspaces_.size(), [&](std::size_t c, std::size_t thread) {
            byChunk[c] = ChunkPass<Scheme, Stencil>(sweep, chunks_[c], *workspaces_[thread])
                             .kickAndSum(gravity);
        });
    });
    Conserved sums;
    for (const Conserved& part : byChunk) sums += part;
    return sums;
}

}  // namespace pmsim::cpu
