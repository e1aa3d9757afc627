// A thread's private copies of the part of the mesh around one tile. They fit in its L2 cache.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <thread>

#include "cpu/pm/gravity_columns.hpp"
#include "cpu/simd_clones.hpp"
#include "particles/tiling.hpp"
#include "physics/assignment.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/stencil.hpp"

namespace pmsim::cpu {

inline constexpr Int3 tileCells{16, 16, 32};
inline constexpr Int3 windowNodes = tileCells + Int3{8, 8, 8};

constexpr Int3 stridesOf(const Int3& extent) {
    return {extent.y * extent.z, extent.z, 1};
}
inline constexpr Int3 windowStride = stridesOf(windowNodes);

/// Splits the `length` nodes from `first` on into runs that do not wrap round a mesh of `period`
/// nodes, and calls `action(place in the window, place in the mesh, count)` for each.
template <class Action>
PMSIM_HD void forEachRun(int first, int length, int period, const Action& action) {
    if (first + length <= period) {
        action(0, first, length);  // The usual case, with a length that the compiler knows.
        return;
    }
    for (int done = 0; done < length; first = 0) {
        const int count = std::min(length - done, period - first);
        action(done, first, count);
        done += count;
    }
}

/// Gravity at the window's nodes, stored so that one SIMD load fetches a node.
class GravityWindow {
public:
    /// Acceleration and potential, as in `Gravity`.
    using Node = Quad;

    template <class Stencil>
    PMSIM_HD void fill(const Window& window, const MeshView<const float>& potential,
                       const Vec3f inverseSpacing) {
        constexpr Int3 reach{Stencil::reach, Stencil::reach, Stencil::reach};
        constexpr Int3 extent = windowNodes + reach * 2;
        constexpr Int3 stride = stridesOf(extent);

        const int firstY = window.meshIndex(1, -reach.y);
        const int firstZ = window.meshIndex(2, -reach.z);
        for (int x = 0; x < extent.x; ++x) {
            Int3 rowStart{window.meshIndex(0, x - reach.x), firstY, 0};
            for (int y = 0; y < extent.y; ++y) {
                const float* from = &potential[rowStart];
                float* to = &potential_[x * stride.x + y * stride.y];
                forEachRun(firstZ, extent.z, potential.cells.z, [&](int local, int z, int count) {
                    PMSIM_INDEPENDENT
                    for (int n = 0; n < count; ++n) to[local + n] = from[z + n];
                });
                rowStart.y = wrapNearIndex(rowStart.y + 1, potential.cells.y);
            }
        }

        GravityColumns<windowNodes.z> columns;
        for (int x = 0; x < windowNodes.x; ++x) {
            for (int y = 0; y < windowNodes.y; ++y) {
                const float* row = &potential_[dot(Int3{x, y, 0} + reach, stride)];
                const auto phi = [&](const Int3& node) { return row[dot(node, stride)]; };
                PMSIM_INDEPENDENT
                for (int z = 0; z < windowNodes.z; ++z)
                    columns.set(z, gravityAtNode<Stencil>(phi, {0, 0, z}, inverseSpacing));
                columns.toRecords(&nodes_[dot(Int3{x, y, 0}, windowStride)]);
            }
        }
    }

    [[nodiscard]] const Node* nodes() const { return nodes_.data(); }

private:
    static constexpr int widestReach = FourthOrder::reach;

    alignas(
        64) std::array<Node, volume(windowNodes) + 1> nodes_{};  ///< A row may be read one too far.
    std::array<float, volume(windowNodes + Int3{2, 2, 2} * widestReach)> potential_;
};

/// The mass mesh that all threads add to. A lock for each z row costs far less than an atomic
/// operation for each cell.
struct SharedMassMesh {
    MeshView<Quanta> mass;
    std::atomic_flag* rowLocks;

    /// Calls `update` with the row at (x, y), which no other thread touches meanwhile.
    template <class Update>
    PMSIM_HD void updateRow(int x, int y, const Update& update) const {
        std::atomic_flag& lock = rowLocks[x * mass.cells.y + y];
        while (lock.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
        update(&mass[{x, y, 0}]);
        lock.clear(std::memory_order_release);
    }

    /// Adds one particle.
    template <class Scheme>
    PMSIM_HD void add(const Cloud<Scheme>& cloud, float quanta) const {
        constexpr int support = Scheme::support;
        std::array<Quanta, support> column{};
        cloud.spread(quanta, [&](const Int3& offset, float share) {
            column[offset.z] = roundToQuanta<std::int64_t>(share);
            if (offset.z < support - 1) return;
            const Int3 first = cloud.first() + Int3{offset.x, offset.y, 0};
            updateRow(wrapNearIndex(first.x, mass.cells.x), wrapNearIndex(first.y, mass.cells.y),
                      [&](Quanta* row) {
                          for (int z = 0; z < support; ++z)
                              row[wrapNearIndex(first.z + z, mass.cells.z)] += column[z];
                      });
        });
    }
};

/// The mass that one chunk deposits. It is empty between chunks.
class MassWindow {
public:
    [[nodiscard]] Quanta* nodes() { return nodes_.data(); }

    PMSIM_HD void flush(const Window& window, const SharedMassMesh& mesh) {
        const Int3 cells = mesh.mass.cells;
        const int firstY = window.meshIndex(1, 0);
        const int firstZ = window.meshIndex(2, 0);
        for (int x = 0; x < windowNodes.x; ++x) {
            const int meshX = window.meshIndex(0, x);
            int meshY = firstY;
            for (int y = 0; y < windowNodes.y; ++y, meshY = wrapNearIndex(meshY + 1, cells.y)) {
                Quanta* from = &nodes_[dot(Int3{x, y, 0}, windowStride)];
                Quanta anyBits = 0;
                for (int z = 0; z < windowNodes.z; ++z) anyBits |= from[z];
                if (anyBits == 0) continue;

                mesh.updateRow(meshX, meshY, [&](Quanta* to) {
                    forEachRun(firstZ, windowNodes.z, cells.z, [&](int local, int z, int count) {
                        PMSIM_INDEPENDENT
                        for (int n = 0; n < count; ++n) {
                            to[z + n] += from[local + n];
                            from[local + n] = 0;
                        }
                    });
                });
            }
        }
    }

private:
    alignas(64) std::array<Quanta, volume(windowNodes)> nodes_{};
};

}  // namespace pmsim::cpu
