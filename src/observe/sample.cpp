#include "observe/sample.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace pmsim {
namespace {

double middleAlong(int axis, const std::vector<Vec3d>& points, const std::optional<double>& box) {
    if (!box) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(), [&](const Vec3d& p) { return p[axis]; });
        return (quantile(values, 0.25) + quantile(values, 0.75)) / 2;
    }
    const double radiansPerLength = 2 * std::numbers::pi / *box;
    std::complex<double> sum;
    for (const Vec3d& p : points) sum += std::polar(1.0, p[axis] * radiansPerLength);
    return *box / 2 + std::arg(-sum) / radiansPerLength;
}

std::vector<Vec3d> samplePositions(const Snapshot& snapshot) {
    return positionsAt(snapshot, sampleIndices(snapshot.size(), 1001));
}

}  // namespace

std::vector<std::size_t> sampleIndices(std::size_t count, std::size_t wanted) {
    std::vector<std::size_t> indices(std::min(count, wanted));
    for (std::size_t n = 0; n < indices.size(); ++n) {
        const std::size_t begin = n * count / indices.size();
        const std::size_t end = (n + 1) * count / indices.size();
        const double place = std::fmod(static_cast<double>(n) * std::numbers::phi, 1.0);
        indices[n] = begin + static_cast<std::size_t>(place * static_cast<double>(end - begin));
    }
    return indices;
}

std::vector<Vec3d> positionsAt(const Snapshot& snapshot, const std::vector<std::size_t>& indices) {
    return vectorsAt(snapshot, indices,
                     [](const auto& set, std::size_t i) { return set.position[i]; });
}

std::vector<Vec3d> samplePositionsOf(int type, const Snapshot& snapshot, std::size_t wanted) {
    std::vector<std::size_t> indices = sampleIndices(snapshot.countByType[type], wanted);
    for (std::size_t& index : indices) index += snapshot.firstOfType(type);
    return positionsAt(snapshot, indices);
}

double quantile(std::vector<double> values, double fraction) {
    const auto rank = static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
    const auto place = values.begin() + std::min(rank, std::ssize(values) - 1);
    std::ranges::nth_element(values, place);
    return *place;
}

Vec3d middleOf(const std::vector<Vec3d>& points, const std::optional<double>& box) {
    return {middleAlong(0, points, box), middleAlong(1, points, box), middleAlong(2, points, box)};
}

Vec3d middleOf(const Snapshot& snapshot) {
    return middleOf(samplePositions(snapshot), snapshot.box);
}

double medianDistanceFrom(const Vec3d& centre, const Snapshot& snapshot) {
    const std::vector<Vec3d> sample = samplePositions(snapshot);
    std::vector<double> distances(sample.size());
    std::ranges::transform(sample, distances.begin(), [&](const Vec3d& p) {
        return norm(separation(p, centre, snapshot.box));
    });
    return quantile(distances, 0.5);
}

}  // namespace pmsim
