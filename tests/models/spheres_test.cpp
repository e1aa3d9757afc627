#include "models/models.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numbers>

#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using Profile = std::function<double(double)>;

/// Checks each of several shells against the analytic mass, escape speed and dispersion.
void expectProfiles(const Snapshot& sphere, const Profile& massWithin, const Profile& depth,
                    const Profile& dispersionSquared) {
    const Particles<float>& particles = particlesOf(sphere);
    for (const double inner : {0.125, 0.375, 1.125, 3.375}) {
        SCOPED_TRACE(inner);
        double count = 0;
        double radial = 0;
        double total = 0;
        for (std::size_t i = 0; i < particles.size(); ++i) {
            const Vec3d x = particles.position[i].as<double>();
            const Vec3d v = particles.velocity[i].as<double>();
            const double r = norm(x);
            if (r < inner || r >= 3 * inner) continue;
            ASSERT_LT(dot(v, v) / 2,
                      1.02 * depth(r));  // Removing the mean velocity shifts it a little.
            ++count;
            radial += std::pow(dot(x, v) / r, 2) / dispersionSquared(r);
            total += dot(v, v) / dispersionSquared(r);
        }
        // Four standard deviations of the sampling.
        const double noise = 4 / std::sqrt(count);
        EXPECT_NEAR(count * particles.mass[0] / (massWithin(3 * inner) - massWithin(inner)), 1,
                    noise);
        EXPECT_NEAR(radial / count, 1, std::numbers::sqrt2 * noise);
        EXPECT_NEAR(total / count / 3, 1, noise);
    }
}

TEST(Spheres, PlummerSolvesTheJeansEquation) {
    const Profile depth = [](double r) { return 1 / std::sqrt(1 + r * r); };
    expectProfiles(
        makePlummerSphere(200'000, 1), [&](double r) { return std::pow(r * depth(r), 3); }, depth,
        [&](double r) { return depth(r) / 6; });
}

TEST(Spheres, HernquistSolvesTheJeansEquation) {
    expectProfiles(
        makeHernquistSphere(200'000, 1), [](double r) { return std::pow(r / (1 + r), 2); },
        [](double r) { return 1 / (1 + r); },
        [](double r) {
            return r * std::pow(1 + r, 3) * std::log1p(1 / r) -
                   r / (1 + r) * (25 + r * (52 + r * (42 + 12 * r))) / 12;
        });
}

}  // namespace
}  // namespace pmsim::test
