
#include <gtest/gtest.h>

#include <numbers>

#include "models/models.hpp"
#include "observe/bulk.hpp"
#include "tests/support/reference_pairs.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using std::numbers::pi;

Vec3d periodicPullOnTracer(const Vec3d& source, const Vec3d& tracer) {
    const Snapshot snapshot = snapshotOf({{1, source}, {0, tracer}}, Precision::Double);
    return exactAccelerations(snapshot, {1}, 1).front();
}

/// The series cut off by the method are each under 1e-6 of the pull at half a box, which is 0.11.
constexpr double ewaldTolerance = 3e-7;

TEST(Ewald, NearAMassIsNewtonLessTheUniformBackground) {
    // The images' first term is of order r^3 / L^5, under 1e-7 here.
    const Vec3d d{0.02, -0.01, 0.015};
    const Vec3d expected = d * (4 * pi / (3 * std::pow(box, 3)) - std::pow(norm(d), -3));
    EXPECT_LT(norm(periodicPullOnTracer({0.001, 5.995, 3}, Vec3d{0.001, 5.995, 3} + d) - expected),
              ewaldTolerance);
}

TEST(Ewald, VanishesAtPointsOfSymmetry) {
    for (const Vec3d& tracer : {Vec3d{4, 1, 1}, Vec3d{4, 4, 1}, Vec3d{4, 4, 4}}) {
        EXPECT_LT(norm(periodicPullOnTracer({1, 1, 1}, tracer)), ewaldTolerance);
    }
}

/// A lattice of spacing L / 2 is also the periodic image of one mass in a box of half the size.
/// The two sums split the force differently, so they agree only if both parts are right.
TEST(Ewald, ALatticeIsOneMassInASmallerBox) {
    const Vec3d tracer{1.3, 0.4, 2.2};
    std::vector<Body> lattice{{0, tracer}};
    for (int corner = 0; corner < 8; ++corner) {
        lattice.push_back(
            {1, Int3{corner / 4, corner / 2 % 2, corner % 2}.as<double>() * (box / 2)});
    }
    Snapshot single = snapshotOf({lattice[0], lattice[1]}, Precision::Double);
    single.box = box / 2;
    const Vec3d expected = exactAccelerations(single, {0}, 1).front();
    EXPECT_GT(norm(expected), 0.1);
    EXPECT_LT(
        norm(exactAccelerations(snapshotOf(lattice, Precision::Double), {0}, 1).front() - expected),
        8 * ewaldTolerance);
}

TEST(Bulk, OfAPlummerSphereIsAnalytic) {
    const Bulk bulk = Bulk::of(makePlummerSphere(100'000, 1));
    // Two thousand bodies stand for the rest, which is good to 2%.
    EXPECT_NEAR(bulk.potentialOverG / (-3 * pi / 32), 1, 0.06);
    EXPECT_NEAR(bulk.virialRatio(1).value(), 1, 0.06);
    EXPECT_NEAR(bulk.dynamicalTime(4).value() / (std::pow(16 / (3 * pi), 1.5) / 2), 1, 0.09);
}

TEST(Bulk, CountsOneHeavyBodyAmongManyLightOnes) {
    std::vector<Body> bodies{{1, {0, 0, 0}}};
    for (int n = 0; n < 5000; ++n) {
        bodies.push_back({1e-12,
                          {4 * std::cos(n), 4 * std::sin(n), 0},
                          {-0.5 * std::sin(n), 0.5 * std::cos(n), 0}});
    }
    EXPECT_NEAR(Bulk::of(snapshotOf(bodies)).virialRatio(1).value(), 1, 1e-5);  // Circular orbits.
}

}  // namespace
}  // namespace pmsim::test
