#include "plan/patch_plan.hpp"

#include <gmock/gmock.h>

#include "cpu/particles/host_stats.hpp"
#include "models/random.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

/// Each has a density that falls as r^-2, out to a radius of 2.
Snapshot clumpsAt(const std::vector<Vec3d>& centres) {
    std::vector<Body> bodies;
    for (const Vec3d& centre : centres) {
        for (int i = 0; i < 2000; ++i) {
            RandomStream random(2, bodies.size());
            bodies.push_back({1, centre + random.direction() * (2 * random.uniform())});
        }
    }
    return isolatedOf(bodies);
}

PmConfig planned(const Snapshot& snapshot, std::int64_t mostCells = 1 << 26,
                 const std::vector<PmConfig>& before = {}) {
    PmConfig mesh{.cells = {64, 64, 64},
                  .box = 116,
                  .assignment = assignmentOf<Tsc>,
                  .gradientOrder = 4,
                  .boundary = Boundary::Isolated,
                  .softening = 0.07};
    mesh.nesting = {.mostLevels = maxLevels, .refineAbove = 0.2, .mostCells = mostCells};
    mesh.nesting.patches = planPatches(statsOf(snapshot), mesh, before).patches;
    return mesh;
}

/// The meshes of a `level` that have `point` well inside their taper.
std::ptrdiff_t countHolding(const PmConfig& mesh, int level, const Vec3d& point,
                            double marginInCells = 0) {
    return std::ranges::count_if(mesh.meshes(), [&](const PmConfig& patch) {
        const Vec3d d = point - patch.centre;
        const Vec3d room = patch.sides() * 0.5 - patch.spacing() * marginInCells;
        return patch.level == level && std::abs(d.x) < room.x && std::abs(d.y) < room.y &&
               std::abs(d.z) < room.z;
    });
}

TEST(PatchPlans, EveryClumpIsRefinedToTheSofteningAndNoPointIsInTwoPatchesOfALevel) {
    for (int seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed, 0);
        std::vector<Vec3d> centres(1 + seed % 4);
        for (Vec3d& centre : centres) centre = random.direction() * (25 * square(random.uniform()));
        const Snapshot snapshot = clumpsAt(centres);
        const PmConfig mesh = planned(snapshot);
        EXPECT_TRUE(patchesFit(mesh));
        EXPECT_EQ(mesh.smallestCell(), 0.0625);
        for (int level = 1; level <= 5; ++level) {
            for (const Vec3d& centre : centres)
                EXPECT_EQ(countHolding(mesh, level, centre, taperCells - 1), 1) << level;
            for (std::size_t i = 0; i < snapshot.size(); i += 97) {
                EXPECT_LE(countHolding(mesh, level, particlesOf(snapshot).position[i].as<double>()),
                          1);
            }
        }
    }
}

TEST(PatchPlans, TwoGalaxiesHaveAStackEachUntilTheyMeet) {
    const auto finestPatches = [](double separation) {
        const PmConfig mesh = planned(clumpsAt({{-separation / 2, 0, 0}, {separation / 2, 0, 0}}));
        return std::ranges::count(mesh.meshes(), 5, &PmConfig::level);
    };
    EXPECT_EQ(finestPatches(40), 2);
    EXPECT_EQ(finestPatches(2), 1);
}

TEST(PatchPlans, PatchesKeepWithinTheirCellsAndStayAsTheyAreIfNothingMoves) {
    const Snapshot snapshot = clumpsAt({{-9, 3, 0}, {8, 0, 5}});
    const auto cellsOf = [](const PmConfig& mesh) {
        std::int64_t cells = 0;
        for (const Patch& patch : mesh.nesting.patches) cells += volume(patch.cells);
        return cells;
    };
    const PmConfig free = planned(snapshot);
    EXPECT_EQ(planned(snapshot, 1 << 26, free.meshes()).nesting.patches, free.nesting.patches);
    const std::int64_t tight = cellsOf(planned(snapshot, cellsOf(free) / 2));
    EXPECT_LE(tight, cellsOf(free) / 2);
    EXPECT_GT(tight, 0);
    EXPECT_EQ(cellsOf(planned(snapshot, 0)), 0);
}

TEST(PatchPlans, ALimitThatBindsIsNamed) {
    const Snapshot near = clumpsAt({{0, 0, 0}});
    PmConfig mesh = planned(near);
    EXPECT_EQ(planPatches(statsOf(near), mesh).shortfall(mesh.nesting), "");
    mesh.centre.x = 30'000;
    EXPECT_THAT(planPatches(statsOf(clumpsAt({mesh.centre})), mesh).shortfall(mesh.nesting),
                testing::HasSubstr("origin"));
    mesh = planned(near, 300'000);
    EXPECT_THAT(planPatches(statsOf(near), mesh).shortfall(mesh.nesting),
                testing::HasSubstr("gravity.patch_cells"));
}

TEST(PatchPlans, ASingleHeavyBodyDrawsNoPatches) {
    std::vector<Body> bodies{{1e4, {1, 2, 3}}};
    for (int i = 0; i < 300; ++i) bodies.push_back({1, RandomStream(3, i).direction() * 50.0});
    EXPECT_THAT(planned(isolatedOf(bodies)).nesting.patches, testing::IsEmpty());
}

TEST(PatchPlans, PatchesThatLeaveTheirParentDoNotFit) {
    const PmConfig mesh = planned(clumpsAt({{0, 0, 0}}));
    for (const Patch& wrong :
         {Patch{9, {8, 8, 8}, {32, 32, 32}}, Patch{0, {50, 8, 8}, {32, 32, 32}},
          Patch{0, {8, 8, 8}, {32, 34, 32}}}) {
        PmConfig damaged = mesh;
        damaged.nesting.patches = {wrong};
        EXPECT_FALSE(patchesFit(damaged));
    }
}

}  // namespace
}  // namespace pmsim::test
