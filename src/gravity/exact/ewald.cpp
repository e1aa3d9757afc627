#include "gravity/exact/ewald.hpp"

namespace pmsim::ewald {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

std::vector<double> SmoothPull::makeTable() {
    std::vector<double> table(entries + 2);
    table[0] = 4 * std::pow(alpha, 3) * inv_sqrtpi / 3;
    for (int entry = 1; entry < std::ssize(table); ++entry) {
        const double r = std::sqrt(entry * reachSquared / entries);
        const double s = alpha * r;
        table[entry] = (std::erf(s) - 2 * s * inv_sqrtpi * std::exp(-s * s)) / std::pow(r, 3);
    }
    return table;
}

std::vector<Line> linesOfModes() {
    std::vector<Line> lines;
    for (int x = 0; x <= highestMode; ++x) {
        for (int y = -highestMode; y <= highestMode; ++y)
            if (x * x + y * y <= square(highestMode)) lines.push_back({x, y});
    }
    return lines;
}

Vec3d smoothAcceleration(const Vec3d& position, std::span<const LineSums> sums) {
    static const std::vector<Line> lines = linesOfModes();
    Vec3d total{};
    for (std::size_t n = 0; n < lines.size(); ++n) {
        for (int z = -highestMode; z <= highestMode; ++z) {
            const Vec3d mode = Int3{lines[n].x, lines[n].y, z}.as<double>();
            const double squared = dot(mode, mode);
            if (squared == 0 || squared > square(highestMode)) continue;
            const double angle = -2 * pi * dot(mode, position);
            const double weight =
                (mode.x == 0 ? 2 : 4) * std::exp(-square(pi / alpha) * squared) / squared;
            total += mode * (weight *
                             sums[n][highestMode + z].times({std::cos(angle), std::sin(angle)}).im);
        }
    }
    return total;
}

}  // namespace pmsim::ewald
