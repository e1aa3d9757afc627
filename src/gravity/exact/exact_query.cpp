#include "gravity/exact/exact_query.hpp"

namespace pmsim {

ExactQuery::ExactQuery(const Snapshot& of, const Softening& softened, double g,
                       std::span<const std::size_t> indices, std::span<const Vec3d> positions)
    : snapshot(of), softening(softened), gravitationalConstant(g) {
    const double unit = snapshot.box.value_or(1);
    for (std::size_t n = 0; n < indices.size(); ++n) {
        targets.push_back({positions[n] * (1 / unit),
                           softening.length[snapshot.typeOf(indices[n])] / unit,
                           static_cast<std::int64_t>(indices[n])});
    }
}

void ExactQuery::forEachSlice(const SliceAction& action) const {
    const double unit = snapshot.box.value_or(1);
    HostArray<PointMass<double>> slice;
    const IndexRange held = snapshot.held();
    for (std::int64_t first = 0; first < held.count; first += std::ssize(slice)) {
        const int type = snapshot.typeOf(held.first + first);
        const std::int64_t end =
            type == particleTypeCount - 1
                ? held.count
                : std::min(held.count, snapshot.ofType(type).end() - held.first);
        slice.resize(std::min(sliceSize, end - first));
        std::visit(
            [&](const auto& particles) {
                for (std::size_t n = 0; n < slice.size(); ++n) {
                    slice[n] = {particles.position[first + n].template as<double>() * (1 / unit),
                                particles.mass[first + n]};
                }
            },
            snapshot.particles);
        action(slice, held.first + first, softening.length[type] / unit);
    }
}

std::vector<Vec3d> ExactQuery::completed(std::span<const Vec3d> pairs,
                                         std::span<const ewald::LineSums> modes) const {
    std::vector<Vec3d> sums(targets.size());
    for (std::size_t n = 0; n < pairs.size(); ++n) sums[n % sums.size()] += pairs[n];
    for (std::size_t n = 0; n < sums.size() && !modes.empty(); ++n)
        sums[n] += ewald::smoothAcceleration(targets[n].position, modes);
    snapshot.ranks.combineEach(std::span(sums), std::plus{});
    for (Vec3d& sum : sums) sum = sum * (gravitationalConstant / square(snapshot.box.value_or(1)));
    return sums;
}

}  // namespace pmsim
