// Small samples of a snapshot, from which its bulk properties are estimated.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "particles/snapshot.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// Up to `wanted` distinct indices below `count`, in ascending order: one from each of as many
/// equal stretches, at a place that no regular pattern in a file follows.
std::vector<std::size_t> sampleIndices(std::size_t count, std::size_t wanted);

/// `valueOf(particles, place)` for each of the `indices`, which ascend, on whichever rank holds it.
template <class ValueOf>
std::vector<Vec3d> vectorsAt(const Snapshot& snapshot, const std::vector<std::size_t>& indices,
                             const ValueOf& valueOf) {
    const IndexRange held = snapshot.held();
    std::vector<Vec3d> values;
    std::visit(
        [&](const auto& particles) {
            for (const std::size_t i : indices) {
                if (held.contains(static_cast<std::int64_t>(i)))
                    values.push_back(valueOf(particles, i - held.first).template as<double>());
            }
        },
        snapshot.particles);
    return snapshot.ranks.concatenate(values);
}

std::vector<Vec3d> positionsAt(const Snapshot& snapshot, const std::vector<std::size_t>& indices);

std::vector<Vec3d> samplePositionsOf(int type, const Snapshot& snapshot, std::size_t wanted);

/// The value below which that fraction of `values`, which is not empty, lies.
double quantile(std::vector<double> values, double fraction);

/// The middle of a cloud of points, which outliers do not move. In a periodic box it is the mean
/// on a circle, which finds a clump that straddles a face.
Vec3d middleOf(const std::vector<Vec3d>& points, const std::optional<double>& box);

/// Of a sample of the particles.
Vec3d middleOf(const Snapshot& snapshot);
double medianDistanceFrom(const Vec3d& centre, const Snapshot& snapshot);

/// The way from `centre` to the nearest periodic image of `position`, both being inside the box.
inline Vec3d separation(const Vec3d& position, const Vec3d& centre,
                        const std::optional<double>& box) {
    return tally::Frame{centre, box.value_or(0)}.offsetOf(position);
}

}  // namespace pmsim
