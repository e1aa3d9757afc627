#include "analysis/structure.hpp"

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
Reach reachOf(const Census& census, const tally::Frame& frame) {
    const std::vector<double> squares = census(tally::Reach{frame});
    const auto above = [](double squared) {
        return squared > 0 ? std::exp2(std::floor(std::log2(squared) / 2) + 1) : 1;
    };
    return {above(squares[0]), above(squares[1])};
}

Vec3d vectorAt(const std::vector<double>& sums, std::size_t first) {
    return {sums[first], sums[first + 1], sums[first + 2]};
}

/// The heaviest of the six spheres of the same size that lie off this one's centre.
tally::SphereMass heaviestBeside(const tally::SphereMass& sphere, const Census& census) {
    tally::SphereMass best = sphere;
    double most = 0;
    for (int side = 0; side < 6; ++side) {
        tally::SphereMass trial = sphere;
        trial.frame.centre[side / 2] += (side % 2 == 0 ? 0.7 : -0.7) * sphere.radius;
        if (const double weight = census(trial)[1]; weight > most) {
            best = trial;
            most = weight;
        }
    }
    return best;
}

void measureDisc(Structure& structure, const Census& census, const tally::Frame& frame,
                 double speed, const TypeSelection& disc) {
    const double radius = structure.discRadius;
    if (radius == 0) return;
    // A bar tilts and stirs the inner half, so the plane and the motion come from a wider sphere.
    const auto motion = census(tally::SphereMotion{frame, 2 * radius, speed, disc});
    if (motion[0] == 0) return;
    const Vec3d meanVelocity = vectorAt(motion, 4) * (1 / motion[0]);
    structure.velocity = meanVelocity * speed;
    if (disc.mask != TypeSelection::allTypes) {
        structure.plane =
            Rotation::tiltingZTo(vectorAt(motion, 7) - cross(vectorAt(motion, 1), meanVelocity));
    }

    // Relative to the disc, speeds may double, and the rate's terms are up to twice as large again.
    const double unit = 4 * speed;
    const auto sums = census(tally::Harmonics{frame, structure.velocity, structure.plane.x,
                                              structure.plane.y, radius, unit, disc});
    if (sums[0] == 0) return;
    for (std::size_t m = 1; m <= structure.amplitudes.size(); ++m) {
        structure.amplitudes[m - 1] = std::hypot(sums[2 * m - 1], sums[2 * m]) / sums[0];
    }
    const std::complex moment(sums[9], sums[10]);
    if (moment == 0.0) return;
    structure.barPhase = std::arg(moment) / 2;
    structure.patternSpeed = (std::complex(sums[11], sums[12]) / moment).imag() / 2 * unit / radius;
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

Vec3d findCentre(const Census& census, double box, const TypeSelection& types) {
    constexpr double fewest = 32;
    constexpr int mostPasses = 100;
    tally::SphereMass sphere{
        .frame = {Vec3d{box, box, box} * 0.5, box}, .radius = 0, .types = types};
    sphere.radius = reachOf(census, sphere.frame).radius;
    double total = 0;
    double expected = 0;  // If the density were no higher than in the sphere before.
    int escapesLeft = 3;
    tally::SphereMass before = sphere;
    for (int pass = 0; pass < mostPasses; ++pass) {
        const std::vector<double> sums = census(sphere);
        const double weight = sums[1];
        total = std::max(total, weight);
        if (weight < 0.7 * expected &&
            escapesLeft-- > 0) {  // It is closing on the gap between clumps.
            sphere = heaviestBeside(before, census);
            expected = 0;
            continue;
        }
        if (weight == 0 || (pass > 0 && (weight < total / 20 || sums[0] < fewest))) break;
        sphere.frame.centre += vectorAt(sums, 2) * (sphere.radius / weight);
        before = sphere;
        // Outliers alone are quickly left behind.
        const double shrinking = weight > 0.99 * total ? 0.5 : 0.7;
        sphere.radius *= shrinking;
        expected = sums[0] > 8 * fewest ? weight * std::pow(shrinking, 3) : 0;
    }
    const Vec3d centre = sphere.frame.centre;
    if (box == 0) return centre;
    const auto wrapped = [&](double x) { return x - box * std::floor(x / box); };
    return {wrapped(centre.x), wrapped(centre.y), wrapped(centre.z)};
}

Motion motionWithin(const Census& census, const Vec3d& centre, double radius) {
    const Reach reach = reachOf(census, {centre});
    std::vector<double> sums = census(tally::SphereMotion{{centre}, radius, reach.speed, {}});
    if (sums[0] == 0) sums = census(tally::SphereMotion{{centre}, reach.radius, reach.speed, {}});
    const Vec3d squares = vectorAt(sums, 10) * (square(reach.speed) / sums[0]);
    return {vectorAt(sums, 4) * (reach.speed / sums[0]),
            {std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)}};
}

TypeSelection discOf(const Snapshot& snapshot) {
    for (const int type : {discType, starType}) {
        if (snapshot.countByType[type] > 0) return TypeSelection::of(snapshot, 1U << type);
    }
    return {};
}

Structure Structure::about(const Vec3d& centre, const Census& census, double box,
                           const TypeSelection& disc) {
    const tally::Frame frame{centre, box};
    const Reach reach = reachOf(census, frame);
    const auto bins = tally::LogBins::reaching(reach.radius);
    const std::vector<double> weights = census(tally::RadialBins{frame, bins, disc});

    Structure structure;
    structure.centre = centre;
    for (std::size_t n = 0; n < massFractions.size(); ++n) {
        structure.lagrangianRadii[n] = bins.lengthAt(
            placeOfFraction(std::span(weights).first(tally::LogBins::count), massFractions[n]));
    }
    structure.discRadius =
        bins.lengthAt(placeOfFraction(std::span(weights).last(tally::LogBins::count), 0.5));
    measureDisc(structure, census, frame, reach.speed, disc);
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

}  // namespace pmsim
