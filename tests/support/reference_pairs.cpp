#include "tests/support/reference_pairs.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include "cpu/cpu.hpp"
#include "observe/sample.hpp"

namespace pmsim::test {
namespace {

/// The integral of u^power times 4 pi times the cubic spline's density, whose support is 1.
double momentOfSpline(int power, double from, double to) {
    const auto over = [&](double low, double high, const auto& density) {
        low = std::max(low, from);
        high = std::min(high, to);
        if (low >= high) return 0.0;
        return boost::math::quadrature::gauss<double, 7>::integrate(
            [&](double u) { return 32 * density(u) * std::pow(u, power); }, low, high);
    };
    return over(0, 0.5, [](double u) { return 1 - 6 * u * u + 6 * u * u * u; }) +
           over(0.5, 1, [](double u) { return 2 * std::pow(1 - u, 3); });
}

GravityOf<double> ofUnitMass(const Vec3d& d, double length, SofteningKernel kernel) {
    const double r = norm(d);
    if (kernel == SofteningKernel::Plummer) {
        const double s = std::sqrt(r * r + length * length);
        return {d * (1 / (s * s * s)), -1 / s};
    }
    const double support = 2.8 * length;
    if (r >= support) return {d * (1 / (r * r * r)), -1 / r};
    const double outerDepth = momentOfSpline(1, r / support, 1) / support;
    if (r == 0) return {{}, -outerDepth};
    const double inside = momentOfSpline(2, 0, r / support);
    return {d * (inside / (r * r * r)), -inside / r - outerDepth};
}

}  // namespace

GravityOf<double> referenceGravity(const Snapshot& snapshot, std::size_t target,
                                   const Softening& softening) {
    GravityOf<double> sum{};
    const auto addAll = [&](const auto& particles) {
        const Vec3d here = particles.position[target].template as<double>();
        for (int type = 0; type < particleTypeCount; ++type) {
            const double length =
                std::hypot(softening.length[type], softening.length[snapshot.typeOf(target)]) /
                std::numbers::sqrt2;
            const std::size_t end = snapshot.firstOfType(type + 1);
            for (std::size_t i = snapshot.firstOfType(type); i < end; ++i) {
                if (i == target || particles.mass[i] == 0) continue;
                sum += ofUnitMass(particles.position[i].template as<double>() - here, length,
                                  softening.kernel) *
                       particles.mass[i];
            }
        }
    };
    std::visit(addAll, snapshot.particles);
    return sum;
}

std::vector<Vec3d> exactAccelerations(const Snapshot& snapshot,
                                      const std::vector<std::size_t>& targets,
                                      double gravitationalConstant, const Softening& softening) {
    return sumExactlyOnCpu(
        {snapshot, softening, gravitationalConstant, targets, positionsAt(snapshot, targets)});
}

}  // namespace pmsim::test
