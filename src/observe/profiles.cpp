#include "observe/profiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "observe/sample.hpp"
#include "particles/mass_range.hpp"
#include "physics/external_field.hpp"
#include "physics/toomre.hpp"

namespace pmsim {
namespace {

using std::numbers::pi;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The mass is gathered in rings by its spherical radius, and by the square root of its latitude's
/// sine, which resolves a thin disc.
constexpr int latitudes = 16;

/// The step in log R over which the potential is differenced. It spans several rings.
constexpr double logStep = 0.06;

enum ProfileSum : std::uint8_t {
    Count,
    Mass,
    ShellMass,
    Height,
    HeightSquared,
    BarCos,
    BarSin,
    Velocity,
    VelocityY,
    VelocityZ,
    VelocitySquared,
    VelocitySquaredY,
    VelocitySquaredZ,
    SumCount
};
using ProfileSums = std::array<double, SumCount>;

/// Gauss: a ring's potential is that of a point at the arithmetic-geometric mean of the least and
/// the greatest distance to it.
double meanDistance(double nearest, double farthest) {
    for (int pass = 0; pass < 6; ++pass)
        farthest = (std::exchange(nearest, std::sqrt(nearest * farthest)) + farthest) / 2;
    return farthest;
}

void addToRing(ProfileSums& sums, double mass, const PhasePoint& point, double radius) {
    const double c = point.position.x / radius;
    const double s = point.position.y / radius;
    const Vec3d& v = point.velocity;
    const Vec3d polar{c * v.x + s * v.y, c * v.y - s * v.x, v.z};
    sums[Count] += 1;
    sums[Mass] += mass;
    sums[Height] += mass * point.position.z;
    sums[HeightSquared] += mass * square(point.position.z);
    sums[BarCos] += mass * (c * c - s * s);
    sums[BarSin] += mass * 2 * c * s;
    for (int axis = 0; axis < 3; ++axis) {
        sums[Velocity + axis] += mass * polar[axis];
        sums[VelocitySquared + axis] += mass * square(polar[axis]);
    }
}

/// The G that gives speeds as a snapshot stores them, from its lengths and masses.
double effectiveG(const Snapshot& snapshot) {
    if (!snapshot.units) return undefined;
    return snapshot.units->gravitationalConstant / (snapshot.cosmology ? square(snapshot.time) : 1);
}

}  // namespace

double RadialBinning::radiusAt(double place) const {
    return least == 0 ? most * place / count : least * std::pow(most / least, place / count);
}

double RadialBinning::placeOf(double radius) const {
    return count * (least == 0 ? radius / most : std::log(radius / least) / std::log(most / least));
}

/// A fixed number of parts makes the sums independent of the thread count.
template <class Sums, class Add>
std::vector<Sums> Profiler::sumOver(std::size_t first, std::size_t end, std::size_t bins,
                                    const Add& add) const {
    constexpr std::size_t parts = 16;
    const tally::Frame frame{structure_.centre, snapshot_.box.value_or(0)};
    std::vector<std::vector<Sums>> byPart(parts, std::vector<Sums>(bins));
    std::visit(
        [&](const auto& particles) {
#pragma omp parallel for schedule(dynamic)
            for (std::size_t part = 0; part < parts; ++part) {
                const std::size_t last = first + (end - first) * (part + 1) / parts;
                for (std::size_t i = first + (end - first) * part / parts; i < last; ++i) {
                    add(byPart[part], particles.mass[i],
                        PhasePoint{
                            structure_.plane.undo(
                                frame.offsetOf(particles.position[i].template as<double>())),
                            structure_.plane.undo(particles.velocity[i].template as<double>() -
                                                  structure_.velocity)});
                }
            }
        },
        snapshot_.particles);
    std::vector<Sums> totals(bins);
    for (const std::vector<Sums>& part : byPart) {
        for (std::size_t bin = 0; bin < bins; ++bin)
            std::ranges::transform(totals[bin], part[bin], totals[bin].begin(), std::plus{});
    }
    return totals;
}

Profiler::Profiler(const Snapshot& snapshot, const Structure& structure)
    : snapshot_(snapshot), structure_(structure) {
    const tally::LogBins bins{structure.discRadius > 0 ? structure.discRadius : 1};
    using RingSums = std::array<double, 3>;
    const auto add = [&](std::vector<RingSums>& sums, double mass, const PhasePoint& point) {
        const Vec3d& p = point.position;
        const double r = shapes::radiusOf(p);
        const int latitude =
            std::min(static_cast<int>(latitudes * std::sqrt(std::abs(p.z) / r)), latitudes - 1);
        RingSums& ring = sums[bins.binOf(r * r) * latitudes + latitude];
        ring = {ring[0] + mass, ring[1] + mass * std::sqrt(p.x * p.x + p.y * p.y),
                ring[2] + mass * std::abs(p.z)};
    };
    for (const auto& [mass, radius, height] : sumOver<RingSums>(
             0, snapshot.size(), std::size_t{tally::LogBins::count} * latitudes, add)) {
        if (mass > 0) rings_.push_back({mass, radius / mass, height / mass});
    }
}

RadialBinning Profiler::binningFor(int type, int count) const {
    std::vector<double> radii;
    for (const Vec3d& position : samplePositionsOf(type, snapshot_, 20'000))
        radii.push_back(norm(separation(position, structure_.centre, snapshot_.box)));
    const double least = quantile(radii, 0.005);
    const double most = quantile(radii, 0.995);
    if (most > 1.1 * least) return {least, most, count};
    return {0, most > 0 ? 1.1 * most : 1, count};
}

double Profiler::potentialAt(double radius) const {
    if (!snapshot_.units) return undefined;
    const double g = effectiveG(snapshot_);
    double potential = 0;
    for (const Ring& ring : rings_) {
        // A ring stands for a band a few per cent wide.
        const double height = std::max(ring.height, 0.005 * ring.radius);
        potential -= g * ring.mass /
                     meanDistance(std::sqrt(square(radius - ring.radius) + square(height)),
                                  std::sqrt(square(radius + ring.radius) + square(height)));
    }
    constexpr int azimuths = 32;
    const auto field = ExternalField<double>::at(snapshot_.time, snapshot_.external, g);
    for (int n = 0; n < azimuths; ++n) {
        const Vec3d offset = structure_.plane(Rotation::aboutZ(2 * pi * n / azimuths).x * radius);
        potential += field.gravityAt(structure_.centre + offset).potential / azimuths;
    }
    return potential;
}

double Profiler::circularSpeedSquared(double radius) const {
    return (potentialAt(radius * std::exp(logStep)) - potentialAt(radius * std::exp(-logStep))) /
           (2 * logStep);
}

std::vector<ProfileRow> Profiler::profileOf(int type, const RadialBinning& binning) const {
    // The first of the sums is for what lies inside the first bin.
    const auto binOf = [&](double radius) {
        return static_cast<std::size_t>(
            std::clamp(binning.placeOf(radius) + 1, 0.0, binning.count + 1.0));
    };
    const bool tracers = massRangeOf(snapshot_, type).total == 0;
    const auto add = [&](std::vector<ProfileSums>& sums, double mass, const PhasePoint& point) {
        sums[binOf(norm(point.position))][ShellMass] += mass;
        const double radius = shapes::radiusOf(Vec3d{point.position.x, point.position.y, 0});
        addToRing(sums[binOf(radius)], tracers ? 1 : mass, point, radius);
    };
    const auto sums = sumOver<ProfileSums>(snapshot_.firstOfType(type),
                                           snapshot_.firstOfType(type + 1), binning.count + 2, add);

    std::vector<ProfileRow> rows(binning.count);
    double enclosed = sums[0][ShellMass];
    for (int bin = 0; bin < binning.count; ++bin)
        rows[bin].enclosedMass = enclosed += sums[bin + 1][ShellMass];
#pragma omp parallel for schedule(dynamic)
    for (int bin = 0; bin < binning.count; ++bin) {
        const ProfileSums& sum = sums[bin + 1];
        const auto mean = [&](int term) {
            return sum[Mass] > 0 ? sum[term] / sum[Mass] : undefined;
        };
        const auto deviation = [&](int term, int squared) {
            return sum[Count] > 1 ? std::sqrt(std::abs(mean(squared) - square(mean(term))))
                                  : undefined;
        };
        const double inner = binning.radiusAt(bin);
        const double outer = binning.radiusAt(bin + 1);
        ProfileRow& row = rows[bin];
        row.radius = binning.radiusAt(bin + 0.5);
        row.count = static_cast<std::int64_t>(sum[Count]);
        row.density = sum[ShellMass] / (4 * pi / 3 * (std::pow(outer, 3) - std::pow(inner, 3)));
        row.surfaceDensity = tracers ? 0 : sum[Mass] / (pi * (square(outer) - square(inner)));
        row.rotation = mean(Velocity + 1);
        for (int axis = 0; axis < 3; ++axis)
            row.dispersion[axis] = deviation(Velocity + axis, VelocitySquared + axis);
        row.thickness = deviation(Height, HeightSquared);
        row.barAmplitude = std::hypot(mean(BarCos), mean(BarSin));
        row.barPhase = std::atan2(mean(BarSin), mean(BarCos)) / 2;

        const double speedSquared = circularSpeedSquared(row.radius);
        const double slope = (circularSpeedSquared(row.radius * std::exp(2 * logStep)) -
                              circularSpeedSquared(row.radius * std::exp(-2 * logStep))) /
                             (4 * logStep);
        const double g = effectiveG(snapshot_);
        row.circularSpeed = std::sqrt(speedSquared);
        row.toomreQ =
            row.dispersion.x / criticalDispersion(g * row.surfaceDensity,
                                                  std::sqrt(2 * speedSquared + slope) / row.radius);
    }
    return rows;
}

}  // namespace pmsim
