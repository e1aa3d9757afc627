// Velocities follow from the Jeans equations and the epicycle approximation for a razor-thin,
// untruncated disc of unit mass (Binney and Tremaine 2008, sections 2.6, 4.4 and 4.8).
#include "models/models.hpp"

#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "models/random.hpp"
#include "models/recentre.hpp"
#include "models/warm_disc.hpp"
#include "physics/toomre.hpp"

namespace pmsim {
namespace {

constexpr double box = 6;
constexpr double scaleLength = 0.25;
constexpr double truncationRadius = 1.25;
constexpr double thickness = 0.0125;  ///< The standard deviation in z.
constexpr double toomreQ = 1;
constexpr double centralSurfaceDensity = 1 / (2 * std::numbers::pi * scaleLength * scaleLength);

struct Kinematics {
    double meanRotation;
    double radialDispersion;
    double azimuthalDispersion;
};

Kinematics kinematicsAt(double radius) {
    const double y = radius / (2 * scaleLength);
    const double i0 = std::cyl_bessel_i(0, y);
    const double i1 = std::cyl_bessel_i(1, y);
    const double k0 = std::cyl_bessel_k(0, y);
    const double k1 = std::cyl_bessel_k(1, y);
    const double unit = std::numbers::pi * centralSurfaceDensity / scaleLength;
    const double omegaSquared = unit * (i0 * k0 - i1 * k1);
    const double kappaSquared = 2 * unit * (2 * i0 * k0 - i1 * k1 + y * (i1 * k0 - i0 * k1));

    const double surfaceDensity = centralSurfaceDensity * std::exp(-radius / scaleLength);
    const double sigmaR = toomreQ * criticalDispersion(surfaceDensity, std::sqrt(kappaSquared));
    const double sigmaPhi = sigmaR * std::sqrt(kappaSquared / (4 * omegaSquared));
    const double rotationSquared = omegaSquared * radius * radius - sigmaPhi * sigmaPhi +
                                   sigmaR * sigmaR * (1 - 2 * radius / scaleLength);
    return {.meanRotation = std::sqrt(std::max(rotationSquared, 0.0)),
            .radialDispersion = sigmaR,
            .azimuthalDispersion = sigmaPhi};
}

/// Bessel functions are slow, so each profile is a spline through samples. The samples avoid the
/// centre, where the frequencies diverge.
class KinematicsTable {
public:
    KinematicsTable() : KinematicsTable(sample()) {}

    [[nodiscard]] Kinematics at(double radius) const {
        return {.meanRotation = rotation_(radius),
                .radialDispersion = radial_(radius),
                .azimuthalDispersion = azimuthal_(radius)};
    }

private:
    using Spline = boost::math::interpolators::cardinal_cubic_b_spline<double>;
    static constexpr int samples = 1024;
    static constexpr double spacing = truncationRadius / (samples - 1);

    explicit KinematicsTable(const std::vector<Kinematics>& rows)
        : rotation_(spline(rows, &Kinematics::meanRotation)),
          radial_(spline(rows, &Kinematics::radialDispersion)),
          azimuthal_(spline(rows, &Kinematics::azimuthalDispersion)) {}

    static std::vector<Kinematics> sample() {
        std::vector<Kinematics> rows(samples);
        for (int n = 0; n < samples; ++n) rows[n] = kinematicsAt((n + 0.5) * spacing);
        return rows;
    }

    static Spline spline(const std::vector<Kinematics>& rows, double Kinematics::* column) {
        std::vector<double> values(rows.size());
        std::ranges::transform(rows, values.begin(), column);
        return {values.data(), values.size(), spacing / 2, spacing};
    }

    Spline rotation_, radial_, azimuthal_;
};

}  // namespace

Snapshot makeExponentialDisc(std::int64_t count, std::uint64_t seed, const Ranks& ranks) {
    const KinematicsTable table;
    const double particleMass =
        discMassWithin(truncationRadius / scaleLength) / static_cast<double>(count);
    Snapshot snapshot;
    snapshot.ranks = ranks;
    Particles<float>& particles = snapshot.allocate<float>(count);

#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const std::size_t index = snapshot.firstHeld + i;
        RandomStream random(seed, index);
        // Each particle lies in its own ring, which holds one particle's mass.
        const double radius =
            scaleLength *
            discRadiusEnclosing((static_cast<double>(index) + random.uniform()) * particleMass);
        const double azimuth = random.angle();
        const Vec3d outward{std::cos(azimuth), std::sin(azimuth), 0};
        const Vec3d clockwise{outward.y, -outward.x, 0};
        constexpr Vec3d up{0, 0, 1};

        const Kinematics local = table.at(radius);
        const double height = thickness * random.normal();
        const double radialSpeed = local.radialDispersion * random.normal();
        const double rotation = local.meanRotation + local.azimuthalDispersion * random.normal();
        const double verticalSpeed = local.radialDispersion / 2 * random.normal();

        particles.mass[i] = static_cast<float>(particleMass);
        particles.position[i] = (outward * radius + up * height).as<float>();
        particles.velocity[i] =
            (outward * radialSpeed + clockwise * rotation + up * verticalSpeed).as<float>();
    }
    shiftMeanTo(particles.position, particles.mass, {box / 2, box / 2, box / 2}, ranks);
    shiftMeanTo(particles.velocity, particles.mass, {}, ranks);

    snapshot.countByType[discType] = count;
    snapshot.box = box;
    return snapshot;
}

}  // namespace pmsim
