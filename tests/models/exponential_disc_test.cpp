#include "models/models.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <numbers>

#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

class Moments {
public:
    void add(double value) {
        ++count_;
        sum_ += value;
        squares_ += value * value;
    }
    [[nodiscard]] double mean() const { return sum_ / count_; }
    [[nodiscard]] double sigma() const { return std::sqrt(squares_ / count_ - mean() * mean()); }

private:
    double count_ = 0;
    double sum_ = 0;
    double squares_ = 0;
};

struct Ring {
    double mass = 0;
    Moments height, radial, azimuthal, vertical;
};

Ring measureRing(const Particles<float>& disc, double inner, double outer) {
    Ring ring;
    for (std::size_t i = 0; i < disc.size(); ++i) {
        const Vec3d p = disc.position[i].as<double>() - Vec3d{3, 3, 3};
        const Vec3d v = disc.velocity[i].as<double>();
        const double radius = std::hypot(p.x, p.y);
        if (radius < inner || radius >= outer) continue;
        ring.mass += disc.mass[i];
        ring.height.add(p.z);
        ring.radial.add((p.x * v.x + p.y * v.y) / radius);
        ring.azimuthal.add((p.x * v.y - p.y * v.x) / radius);
        ring.vertical.add(v.z);
    }
    return ring;
}

TEST(ExponentialDisc, MatchesTheProfilesMeasuredOnStarsPmsFile) {
    struct Row {
        double radius, rotation, sigmaR, sigmaPhi;
    };
    const Snapshot disc = makeExponentialDisc(1 << 21, 1);
    for (const Row& row : {Row{0.25, -0.85, 0.447, 0.379}, Row{0.5, -1.02, 0.323, 0.240},
                           Row{1.0, -0.99, 0.134, 0.074}}) {
        SCOPED_TRACE(row.radius);
        constexpr double width = 0.04;
        const Ring ring =
            measureRing(particlesOf(disc), row.radius - width / 2, row.radius + width / 2);
        // Those figures come from a few hundred particles each, so are good to about 5%. That
        // file rotates up to 7% more slowly than the Jeans equation gives.
        EXPECT_NEAR(ring.azimuthal.mean() / row.rotation, 1, 0.08);
        EXPECT_NEAR(ring.radial.sigma() / row.sigmaR, 1, 0.05);
        EXPECT_NEAR(ring.azimuthal.sigma() / row.sigmaPhi, 1, 0.05);
        // These are the model's own numbers, with a sampling error of 0.5% at most.
        EXPECT_NEAR(ring.vertical.sigma() / ring.radial.sigma(), 0.5, 0.01);
        EXPECT_NEAR(ring.height.sigma() / 0.0125, 1, 0.02);
        EXPECT_NEAR(ring.mass / (width * 16 * row.radius * std::exp(-4 * row.radius)), 1, 0.02);
    }
    EXPECT_NEAR(measureRing(particlesOf(disc), 0, 1.26).mass, 0.9596, 5e-5);  // Four figures.
}

TEST(ExponentialDisc, IsAtRestInTheMiddleOfTheBox) {
    const Snapshot disc = makeExponentialDisc(1000, 2);
    Vec3d centre{};
    Vec3d velocity{};
    for (const Vec3f& p : particlesOf(disc).position) centre += p.as<double>() * 1e-3;
    for (const Vec3f& v : particlesOf(disc).velocity) velocity += v.as<double>() * 1e-3;
    // Rounding to float; sampling alone would leave 1e-2.
    EXPECT_LT(norm(centre - Vec3d{3, 3, 3}), 1e-7);
    EXPECT_LT(norm(velocity), 1e-7);
}

TEST(ExponentialDisc, DependsOnTheSeedButNotOnTheThreadCount) {
    const int usualThreads = omp_get_max_threads();
    omp_set_num_threads(1);
    const Snapshot alone = makeExponentialDisc(5000, 3);
    omp_set_num_threads(3);
    EXPECT_TRUE(sameState(makeExponentialDisc(5000, 3), alone));
    EXPECT_FALSE(sameState(makeExponentialDisc(5000, 4), alone));
    omp_set_num_threads(usualThreads);
}

}  // namespace
}  // namespace pmsim::test
