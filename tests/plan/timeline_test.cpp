#include "plan/timeline.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace pmsim {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

struct Walk {
    std::vector<double> lengths;
    std::vector<double> snapshots;
};

Walk walk(const Schedule& schedule) {
    Walk result;
    for (Timeline timeline(schedule);; result.lengths.push_back(timeline.advance())) {
        if (timeline.snapshotDue()) result.snapshots.push_back(timeline.time());
        if (timeline.finished()) return result;
    }
}

/// Equal but for a few roundings in double precision.
auto areTimes(const std::vector<double>& times) {
    return Pointwise(DoubleNear(1e-14), times);
}

TEST(Timeline, TheClassicRunHas750EqualStepsAndSixSnapshots) {
    const Walk run = walk({.dt = 0.01, .end = 7.5, .snapshotInterval = 1.5});
    EXPECT_EQ(run.lengths.size(), 750);
    EXPECT_THAT(run.lengths, Each(0.01));
    EXPECT_THAT(run.snapshots, areTimes({0, 1.5, 3, 4.5, 6, 7.5}));
}

TEST(Timeline, AnIntervalWaitsForAStepBoundaryButTheEndIsOne) {
    const Walk run = walk({.dt = 0.3, .end = 2, .snapshotInterval = 0.5});
    EXPECT_THAT(run.lengths, areTimes({0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.2}));
    EXPECT_THAT(run.snapshots, areTimes({0, 0.6, 1.2, 1.5, 2}));
}

TEST(Timeline, AListedTimeCutsItsStepInTwo) {
    const Walk run = walk({.start = 1, .dt = 0.5, .end = 2.5, .outputTimes = {1.1, 1.2, 2}});
    EXPECT_THAT(run.lengths, areTimes({0.1, 0.1, 0.3, 0.5, 0.5}));
    EXPECT_EQ(run.snapshots, (std::vector{1.1, 1.2, 2.0}));
}

TEST(Timeline, NoStepsGiveOneSnapshot) {
    const Walk run = walk({.dt = 0.1, .steps = 0, .snapshotInterval = 1});
    EXPECT_TRUE(run.lengths.empty());
    EXPECT_EQ(run.snapshots, std::vector{0.0});
}

TEST(Timeline, RandomSchedulesEndOnTimeWhateverTheInterval) {
    std::mt19937 engine(1);
    std::uniform_real_distribution<double> uniform;
    for (int trial = 0; trial < 200; ++trial) {
        const double start = 100 * uniform(engine) - 50;
        const double duration = 0.1 + uniform(engine);
        Schedule schedule{.start = start,
                          .dt = 0.001 + 0.2 * uniform(engine),
                          .end = start + duration,
                          .outputTimes = {start + duration * uniform(engine)}};
        const std::vector<double> lengths = walk(schedule).lengths;
        // Times near 50 are rounded to 7e-15.
        EXPECT_NEAR(std::accumulate(lengths.begin(), lengths.end(), 0.0), duration, 1e-12);
        schedule.snapshotInterval = uniform(engine);
        EXPECT_EQ(walk(schedule).lengths, lengths);
        EXPECT_EQ(walk(schedule).snapshots.back(), start + duration);
    }
}

}  // namespace
}  // namespace pmsim
