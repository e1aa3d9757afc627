#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "gravity/exact/ewald.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

struct ExactTarget {
    Vec3d position;
    double softening;
    std::int64_t index;
};

/// Asks for the exact accelerations of some particles of a snapshot. In a box, the lengths that it
/// gives a device are in units of the side.
struct ExactQuery {
    static constexpr std::int64_t sliceSize = 1 << 19;

    using SliceAction = std::function<void(std::span<const PointMass<double>> slice,
                                           std::int64_t firstIndex, double softening)>;

    const Snapshot& snapshot;
    Softening softening;
    double gravitationalConstant;
    std::vector<ExactTarget> targets;

    /// There is at least one target, and `positions` has the place of each.
    ExactQuery(const Snapshot& of, const Softening& softened, double g,
               std::span<const std::size_t> indices, std::span<const Vec3d> positions);

    /// Of this rank's particles. Those of a slice are of one type.
    void forEachSlice(const SliceAction& action) const;

    /// From this rank's sums over pairs, as [stretch][target], and in a box over modes.
    [[nodiscard]] std::vector<Vec3d> completed(std::span<const Vec3d> pairs,
                                               std::span<const ewald::LineSums> modes) const;
};

/// What a device's part of the work is called through.
using ExactSummer = std::vector<Vec3d> (*)(const ExactQuery& query);

}  // namespace pmsim
