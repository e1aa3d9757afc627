#include "core/snapshot.hpp"

#include <algorithm>

namespace pmsim {
namespace {

/// Frees each array as soon as it is converted.
template <class To, class From>
Particles<To> converted(Particles<From>& from) {
    const auto vectors = [](HostArray<Vec3<From>>& values) {
        HostArray<Vec3<To>> result(values.size());
        std::ranges::transform(values, result.begin(), &Vec3<From>::template as<To>);
        HostArray<Vec3<From>>().swap(values);
        return result;
    };
    Particles<To> to;
    to.position = vectors(from.position);
    to.velocity = vectors(from.velocity);
    to.mass.resize(from.size());
    std::ranges::transform(from.mass, to.mass.begin(), [](From m) { return static_cast<To>(m); });
    return to;
}

}  // namespace

void Snapshot::setPrecision(Precision wanted) {
    if (precision() == wanted) return;
    if (wanted == Precision::Single) {
        particles = converted<float>(std::get<Particles<double>>(particles));
    } else {
        particles = converted<double>(std::get<Particles<float>>(particles));
    }
}

}  // namespace pmsim
