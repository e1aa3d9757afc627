#include "observe/density_camera.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

/// Where the brightest pixel of a panel is, in box units.
std::pair<double, double> brightestIn(const Picture& picture, int panel) {
    const int side = picture.height;
    const int left = panel * (picture.width - side);
    int best = 0;
    const auto level = [&](int n) {
        return picture.pixels[n / side * picture.width + left + n % side];
    };
    for (int n = 0; n < side * side; ++n) best = level(n) > level(best) ? n : best;
    const int row = best / side;
    return {box * (best % side) / side, box * (side - row) / side};
}

TEST(DensityCamera, ShowsXAgainstYAndThenXAgainstZ) {
    std::vector<Body> bodies = clumpyBodies(1000, 1);
    bodies.push_back({1, {1.01, 2.01, 5.01}});
    const Snapshot snapshot = snapshotOf(bodies);
    const Picture picture = DensityCamera(snapshot).draw(snapshot);

    constexpr double bin = 0.05;
    EXPECT_NEAR(brightestIn(picture, 0).first, 1, bin);
    EXPECT_NEAR(brightestIn(picture, 0).second, 2, bin);
    EXPECT_NEAR(brightestIn(picture, 1).first, 1, bin);
    EXPECT_NEAR(brightestIn(picture, 1).second, 5, bin);
}

TEST(DensityCamera, KeepsTheColourScaleOfTheFirstSnapshot) {
    const auto brightest = [](const Picture& picture) { return std::ranges::max(picture.pixels); };
    const Snapshot first = snapshotOf({{1, {1, 1, 1}}, {0.01, {4, 4, 4}}});
    const Snapshot later = snapshotOf({{2, {1, 1, 1}}, {0.01, {4, 4, 4}}});
    const DensityCamera camera(first);
    EXPECT_GT(brightest(camera.draw(later)), brightest(camera.draw(first)));
}

TEST(DensityCamera, CentresOnAClumpThatStraddlesTheBoxsFaces) {
    const DensityCamera camera(snapshotOf({{1, {0.2, 3, 5.8}}, {1, {5.9, 3.2, 0.1}}}));
    EXPECT_LT(norm(camera.centre() - Vec3d{0.05, 3.1, 5.95}), 1e-6);
    EXPECT_LT(camera.width(), 1);
}

}  // namespace
}  // namespace pmsim::test
