#include "observe/ewald.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace pmsim {
namespace {

using std::numbers::pi;
using Phasor = std::complex<double>;

/// Ewald's alpha times the box. What is cut off, in space and in modes, is then under 1e-6 of the
/// pull at half a box.
constexpr double sharpness = 8;
constexpr int highestMode = 10;
constexpr int tableEntries = 1 << 14;

/// The modes (x, y, -reach) to (x, y, reach).
struct Line {
    int x, y, reach;
};

/// The modes inside a sphere, with x >= 0: each stands for its mirror image too, unless x is 0.
const std::vector<Line>& lines() {
    static const std::vector<Line> all = [] {
        std::vector<Line> found;
        for (int x = 0; x <= highestMode; ++x) {
            for (int y = -highestMode; y <= highestMode; ++y) {
                const int left = highestMode * highestMode - x * x - y * y;
                if (left >= 0) found.push_back({x, y, static_cast<int>(std::sqrt(left))});
            }
        }
        return found;
    }();
    return all;
}

/// Without the checks for infinities that std::complex makes.
Phasor times(const Phasor& a, const Phasor& b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Calls `action(index, mode, amplitude exp(2 pi i mode . u))` for each mode; u is in boxes.
template <class Action>
void forEachWave(const Vec3d& u, double amplitude, const Action& action) {
    Vec3<std::array<Phasor, 2 * highestMode + 1>> phase;
    for (int axis = 0; axis < 3; ++axis) {
        const Phasor first = std::polar(1.0, 2 * pi * u[axis]);
        Phasor* zero = &phase[axis][highestMode];
        *zero = 1;
        for (int n = 1; n <= highestMode; ++n) {
            zero[n] = times(zero[n - 1], first);
            zero[-n] = std::conj(zero[n]);
        }
    }
    std::size_t index = 0;
    for (const auto& [x, y, reach] : lines()) {
        const Phasor across = times(phase.x[highestMode + x], phase.y[highestMode + y]) * amplitude;
        for (int z = -reach; z <= reach; ++z)
            action(index++, Int3{x, y, z}, times(across, phase.z[highestMode + z]));
    }
}

/// Adds in a fixed number of parts, so that the result does not depend on the thread count.
template <class Real>
std::vector<Phasor> sumModes(const Particles<Real>& particles, double box) {
    std::size_t modeCount = 0;
    for (const Line& line : lines()) modeCount += 2 * line.reach + 1;
    constexpr std::size_t parts = 64;
    std::vector sums(parts, std::vector<Phasor>(modeCount));
#pragma omp parallel for schedule(dynamic)
    for (std::size_t part = 0; part < parts; ++part) {
        Phasor* const sum = sums[part].data();
        for (std::size_t i = part * particles.size() / parts;
             i < (part + 1) * particles.size() / parts; ++i) {
            forEachWave(
                particles.position[i].template as<double>() * (1 / box), particles.mass[i],
                [&](std::size_t index, const Int3&, const Phasor& wave) { sum[index] += wave; });
        }
    }
    for (std::size_t part = 1; part < parts; ++part)
        std::ranges::transform(sums[0], sums[part], sums[0].begin(), std::plus{});
    return sums[0];
}

}  // namespace

Ewald::Ewald(const Snapshot& snapshot, double box)
    : box_(box),
      entriesPerSquaredLength_(tableEntries / (box * box / 4)),
      pullTable_(tableEntries + 2),
      modes_(std::visit([&](const auto& particles) { return sumModes(particles, box); },
                        snapshot.particles)) {
    const double alpha = sharpness / box;
    pullTable_[0] = 4 * std::pow(alpha, 3) * std::numbers::inv_sqrtpi / 3;
    for (int entry = 1; entry < std::ssize(pullTable_); ++entry) {
        const double r = std::sqrt(entry / entriesPerSquaredLength_);
        const double s = alpha * r;
        pullTable_[entry] =
            (std::erf(s) - 2 * s * std::numbers::inv_sqrtpi * std::exp(-s * s)) / std::pow(r, 3);
    }
}

Vec3d Ewald::smoothAcceleration(const Vec3d& position) const {
    Vec3d sum{};
    forEachWave(
        position * (1 / box_), 1, [&](std::size_t index, const Int3& mode, const Phasor& wave) {
            const double squared = dot(mode, mode);
            if (squared == 0) return;
            const double weight = (mode.x == 0 ? 1 : 2) *
                                  std::exp(-pi * pi * squared / (sharpness * sharpness)) / squared;
            sum += mode.as<double>() * (weight * times(modes_[index], std::conj(wave)).imag());
        });
    return sum * (2 / (box_ * box_));
}

}  // namespace pmsim
