#include "observe/structure.hpp"

#include <fmt/format.h>

#include <complex>
#include <numeric>
#include <span>

namespace pmsim {
namespace {

struct Reach {
    double radius;
    double speed;
};

/// Rounded up to powers of two, and never 0.
Reach reachOf(const ParticleStats& stats, const tally::Frame& frame) {
    const auto [squaredDistance, squaredSpeed] = stats(tally::Reach{frame});
    const auto above = [](double squared) {
        return squared > 0 ? std::exp2(std::floor(std::log2(squared) / 2) + 1) : 1;
    };
    return {above(squaredDistance), above(squaredSpeed)};
}

/// The heaviest of the six spheres of the same size that lie off this one's centre.
tally::SphereMass heaviestBeside(const tally::SphereMass& sphere, const ParticleStats& stats) {
    tally::SphereMass best = sphere;
    double most = 0;
    for (int side = 0; side < 6; ++side) {
        tally::SphereMass trial = sphere;
        trial.frame.centre[side / 2] += (side % 2 == 0 ? 0.7 : -0.7) * sphere.radius;
        if (const double weight = stats(trial).weight; weight > most) {
            best = trial;
            most = weight;
        }
    }
    return best;
}

void measureDisc(Structure& structure, const ParticleStats& stats, const tally::Frame& frame,
                 double speed, const TypeSelection& disc) {
    const double radius = structure.discRadius;
    if (radius == 0) return;
    // A bar tilts and stirs the inner half, so the plane and the motion come from a wider sphere.
    const auto motion = stats(tally::SphereMotion{frame, 2 * radius, speed, disc});
    if (motion.weight == 0) return;
    const Vec3d meanVelocity = motion.velocity * (1 / motion.weight);
    structure.velocity = meanVelocity * speed;
    if (disc.mask != TypeSelection::allTypes) {
        structure.plane =
            Rotation::tiltingZTo(motion.angularMomentum - cross(motion.offset, meanVelocity));
    }

    // Relative to the disc, speeds may double, and the rate's terms are up to twice as large again.
    const double unit = 4 * speed;
    const auto sums = stats(tally::Harmonics{frame, structure.velocity, structure.plane.x,
                                             structure.plane.y, radius, unit, disc});
    if (sums.weight == 0) return;
    for (std::size_t m = 0; m < sums.modes.size(); ++m)
        structure.amplitudes[m] = std::hypot(sums.modes[m].re, sums.modes[m].im) / sums.weight;
    const std::complex moment(sums.bar.re, sums.bar.im);
    if (moment == 0.0) return;
    structure.barPhase = std::arg(moment) / 2;
    structure.patternSpeed =
        (std::complex(sums.barRate.re, sums.barRate.im) / moment).imag() / 2 * unit / radius;
}

}  // namespace

double placeOfFraction(std::span<const double> bins, double fraction) {
    double wanted = fraction * std::accumulate(bins.begin(), bins.end(), 0.0);
    for (std::size_t bin = 0; bin < bins.size(); wanted -= bins[bin++]) {
        if (bins[bin] > 0 && wanted <= bins[bin])
            return static_cast<double>(bin) + wanted / bins[bin];
    }
    return 0;
}

Vec3d findCentre(const ParticleStats& stats, double box, const TypeSelection& types) {
    constexpr double fewest = 32;
    constexpr int mostPasses = 100;
    tally::SphereMass sphere{
        .frame = {Vec3d{box, box, box} * 0.5, box}, .radius = 0, .types = types};
    sphere.radius = reachOf(stats, sphere.frame).radius;
    double total = 0;
    double expected = 0;  // If the density were no higher than in the sphere before.
    int escapesLeft = 3;
    tally::SphereMass before = sphere;
    for (int pass = 0; pass < mostPasses; ++pass) {
        const auto [count, weight, offset] = stats(sphere);
        total = std::max(total, weight);
        if (weight < 0.7 * expected &&
            escapesLeft-- > 0) {  // It is closing on the gap between clumps.
            sphere = heaviestBeside(before, stats);
            expected = 0;
            continue;
        }
        if (weight == 0 || (pass > 0 && (weight < total / 20 || count < fewest))) break;
        sphere.frame.centre += offset * (sphere.radius / weight);
        before = sphere;
        // Outliers alone are quickly left behind.
        const double shrinking = weight > 0.99 * total ? 0.5 : 0.7;
        sphere.radius *= shrinking;
        expected = count > 8 * fewest ? weight * std::pow(shrinking, 3) : 0;
    }
    const Vec3d centre = sphere.frame.centre;
    if (box == 0) return centre;
    const auto wrapped = [&](double x) { return x - box * std::floor(x / box); };
    return {wrapped(centre.x), wrapped(centre.y), wrapped(centre.z)};
}

Motion motionWithin(const ParticleStats& stats, const Vec3d& centre, double radius) {
    const Reach reach = reachOf(stats, {centre});
    auto sums = stats(tally::SphereMotion{{centre}, radius, reach.speed, {}});
    if (sums.weight == 0)
        sums = stats(tally::SphereMotion{{centre}, reach.radius, reach.speed, {}});
    const Vec3d squares = sums.squaredVelocity * (square(reach.speed) / sums.weight);
    return {sums.velocity * (reach.speed / sums.weight),
            {std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)}};
}

TypeSelection discOf(const Snapshot& snapshot) {
    for (const int type : {discType, starType})
        if (snapshot.countByType[type] > 0) return TypeSelection{1U << type};
    return {};
}

Structure Structure::about(const Vec3d& centre, const ParticleStats& stats, double box,
                           const TypeSelection& disc) {
    const tally::Frame frame{centre, box};
    const Reach reach = reachOf(stats, frame);
    const auto bins = tally::LogBins::reaching(reach.radius);
    const std::vector<double> weights = stats(tally::RadialBins{frame, bins, disc});

    Structure structure;
    structure.centre = centre;
    for (std::size_t n = 0; n < massFractions.size(); ++n) {
        structure.lagrangianRadii[n] = bins.lengthAt(
            placeOfFraction(std::span(weights).first(tally::LogBins::count), massFractions[n]));
    }
    structure.discRadius =
        bins.lengthAt(placeOfFraction(std::span(weights).last(tally::LogBins::count), 0.5));
    measureDisc(structure, stats, frame, reach.speed, disc);
    return structure;
}

std::string Structure::csvHeading() {
    std::string heading = "cx,cy,cz";
    for (const double fraction : massFractions) heading += fmt::format(",r{:.0f}", 100 * fraction);
    return heading + ",a1,a2,a3,a4,bar_phase,pattern_speed";
}

std::string Structure::csvRow() const {
    std::string row = fmt::format("{:.8g},{:.8g},{:.8g}", centre.x, centre.y, centre.z);
    for (const double radius : lagrangianRadii) row += fmt::format(",{:.6g}", radius);
    for (const double amplitude : amplitudes) row += fmt::format(",{:.6g}", amplitude);
    return row + fmt::format(",{:.6g},{:.6g}", barPhase, patternSpeed);
}

Spread::Spread(const ParticleStats& stats, const Vec3d& around, double scale)
    : around_(around), bins_{scale}, weights_(stats(tally::AxisBins{around, bins_})) {}

Region Spread::without(double tail) const {
    constexpr std::size_t half = tally::LogBins::count;
    Region region{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto offsetAt = [&](double fraction) {
            const double place =
                placeOfFraction(std::span(weights_).subspan(2 * half * axis, 2 * half), fraction) -
                half;
            return std::copysign(bins_.lengthAt(std::abs(place)), place);
        };
        region.centre[axis] = around_[axis] + (offsetAt(tail) + offsetAt(1 - tail)) / 2;
        region.sides[axis] = offsetAt(1 - tail) - offsetAt(tail);
    }
    return region;
}

Region Spread::toCover(double tail) const {
    constexpr double roomToMove = 1.2;
    const Region region = without(tail);
    return {region.centre, region.sides * roomToMove};
}

}  // namespace pmsim
