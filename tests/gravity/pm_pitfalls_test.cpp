// Inputs of the kinds that have broken other N-body codes.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/reference_pm.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using PmPitfalls = OnEachDevice;

/// Each of a particle's shares is rounded to 2^-22 of it, and the density to a float.
constexpr double massTolerance = 5e-6;

bool insideBox(const Vec3f& p) {
    return std::ranges::all_of(std::array{p.x, p.y, p.z},
                               [](float x) { return x >= 0 && x < box; });
}

TEST_P(PmPitfalls, CoordinatesOnTheFacesKeepTheirMass) {
    const std::array edges{0.0, box, double{std::nextafter(6.0F, 0.0F)}, -1e-9};
    // One copy takes the path through the whole mesh; many take the path through a window.
    for (const int copies : {1, 600}) {
        std::vector<Body> bodies;
        for (int n = 0; n < 64 * copies; ++n) {
            bodies.push_back({1, {edges[n % 4], edges[n / 4 % 4], edges[n / 16 % 4]}});
        }
        for (const auto& [name, assignment] : assignmentNames) {
            for (const PmKernel kernel : {PmKernel::Fused, PmKernel::Pm3bis}) {
                const PmConfig config{.cells = {100, 48, 32},
                                      .box = box,
                                      .assignment = assignment,
                                      .gradientOrder = 4,
                                      .kernel = kernel};
                const Snapshot result = evolve(snapshotOf(bodies), config, 1, 1e-9);
                EXPECT_NEAR(meshMass(result) / (64 * copies), 1, massTolerance) << name;
                EXPECT_TRUE(std::ranges::all_of(particlesOf(result).position, insideBox)) << name;
            }
        }
    }
}

TEST_P(PmPitfalls, DistantAndFastParticlesAreWrapped) {
    // Every number here is exact in single precision.
    const Snapshot input = snapshotOf({{0, {1e6 * box + 1.5, -1e6 * box + 2, 3}},
                                       {0, {1, 1, 1}, {1000 * box + 0.25, -1000 * box - 0.25, 0}},
                                       {0, {1e30, -1e30, 3}, {1e18, -1e18, 0}}});
    const Snapshot result = evolve(input, PmConfig{.cells = {16, 16, 16}, .box = box}, 2, 1);
    const auto& position = particlesOf(result).position;
    EXPECT_EQ(position[0], (Vec3f{1.5, 2, 3}));
    EXPECT_EQ(position[1], (Vec3f{1.5, 0.5, 1}));
    EXPECT_TRUE(insideBox(position[2]));
}

TEST_P(PmPitfalls, AShiftedLatticeHasFlatDensity) {
    constexpr Int3 cells{48, 40, 72};
    std::vector<Body> bodies;
    for (int n = 0; n < volume(cells); ++n) {
        const Int3 cell{n / cells.z / cells.y, n / cells.z % cells.y, n % cells.z};
        bodies.push_back({1,
                          {(cell.x + 0.3) * box / cells.x, (cell.y + 0.77) * box / cells.y,
                           (cell.z + 0.05) * box / cells.z}});
    }
    const double mean = static_cast<double>(bodies.size()) / std::pow(box, 3);
    for (const auto& [name, assignment] : assignmentNames) {
        const Snapshot result = evolve(
            snapshotOf(bodies), PmConfig{.cells = cells, .box = box, .assignment = assignment});
        const HostArray<float>& density = result.density.value().values;
        ASSERT_EQ(density.size(), bodies.size());
        // Rounding moves a particle by up to 7e-6 of a cell on each axis, and a cell feels the
        // particles on both sides. A lost share would be 1e-3 or more.
        for (const float value : density) ASSERT_NEAR(value / mean, 1, 4e-5) << name;
    }
}

TEST_P(PmPitfalls, EveryParticleInOneCellOverflowsNothing) {
    const std::vector<Body> bodies(300'000, {0.25, {3.1, 3.1, 3.1}});
    for (const auto& [name, assignment] : assignmentNames) {
        const PmConfig config{.cells = {16, 16, 16}, .box = box, .assignment = assignment};
        const Snapshot result = evolve(snapshotOf(bodies), config);
        const Snapshot lump = snapshotOf({{75'000, bodies[0].position}});
        EXPECT_LT(relativeError(result.density.value().values,
                                referencePm(particlesOf(lump), config).density),
                  massTolerance)
            << name;
    }
}

TEST_P(PmPitfalls, ParticlesLighterByAFactorOf1e8StillDeposit) {
    std::vector<Body> bodies(2000, {1, {1, 1, 1}});
    const std::vector<Body> light(2000, {1e-8, {2.6, 2.7, 2.8}});
    bodies.insert(bodies.end(), light.begin(), light.end());

    for (const auto& [name, assignment] : assignmentNames) {
        const PmConfig config{.cells = {16, 16, 16}, .box = box, .assignment = assignment};
        const Snapshot result = evolve(snapshotOf(bodies), config);
        EXPECT_NEAR(meshMass(result) / 2000, 1, massTolerance) << name;

        HostArray<float> faint = result.density.value().values;
        const auto expected = referencePm(particlesOf(snapshotOf(light)), config).density;
        for (std::size_t cell = 0; cell < faint.size(); ++cell) {
            if (expected[cell] == 0) faint[cell] = 0;
        }
        // The promised accuracy: the lightest particle is at least 2^14 quanta.
        EXPECT_LT(relativeError(faint, expected), 1e-3) << name;
    }
}

TEST_P(PmPitfalls, MasslessTracersFallAndPullNothing) {
    const PmConfig config{.cells = {64, 64, 64}, .box = box};
    const Snapshot result = evolve(snapshotOf({{1, {3, 3, 3}}, {0, {4, 3, 3}}}), config, 1, 0.01);
    const auto& velocity = particlesOf(result).velocity;
    // Newton gives -dt. The periodic background takes 2% off, and the mesh adds 1%.
    EXPECT_NEAR(velocity[1].x, -0.01, 3e-4);
    EXPECT_LT(norm(velocity[0]), 1e-5);
}

TEST_P(PmPitfalls, AnOffCentreGalaxyKeepsItsMomentum) {
    const Snapshot input = snapshotOf(clumpyBodies(20'000, 5, 0.3));
    for (const auto& [name, assignment] : assignmentNames) {
        const Dynamics dynamics = makeDynamics(
            device(), PmConfig{.cells = {48, 32, 40}, .box = box, .assignment = assignment}, input);
        const Conserved before = dynamics.integrator->conserved();
        for (int step = 0; step < 50; ++step)
            dynamics.integrator->advance(StepFactors::newtonian(0.02), {});
        const Conserved after = dynamics.integrator->conserved();
        EXPECT_GT(after.kinetic, 1.2 * before.kinetic) << "the clump should be collapsing";
        // Only rounding changes it. Each particle's momentum has changed by order 1 / N.
        EXPECT_LT(norm(after.momentum - before.momentum), 1e-6) << name;
    }
}

TEST_P(PmPitfalls, AMeshThatNoDeviceHoldsIsRefused) {
    const PmConfig config{.cells = Int3{1, 1, 1} * maxCellsPerSide, .box = box};
    EXPECT_THROW(makeDynamics(device(), config, snapshotOf({{1, {}}})), InputError);
}

TEST_P(PmPitfalls, AMeshOfOver2To31CellsIsRight) {
    constexpr int cells = 1296;
    constexpr double h = box / cells;
    const Snapshot input = snapshotOf({{1, {box - h / 2, box - h / 2, box - h / 2}},
                                       {1, {box - h / 2, box - h / 2, box - h / 2 - 20 * h}}});
    const PmConfig config{.cells = {cells, cells, cells}, .box = box};
    // Only a large machine is asked to give the test half of its memory.
    if (const double wanted = 1.8 * deviceBytes(config, 2);
        static_cast<double>(device().availableBytes) < wanted) {
        GTEST_SKIP() << "This needs a device with " << formatBytes(wanted);
    }
    Snapshot result = input;
    makeDynamics(device(), config, input).download(result, {.acceleration = true});
    // The mesh's error at 20 cells is about 2 (h / r)^2.
    EXPECT_NEAR(particlesOf(result).acceleration[1].z * std::pow(20 * h, 2), 1, 0.01);
}

TEST_P(PmPitfalls, ParticlesThatCrossManyCellsAStepGiveTheSameBitsInEveryKernel) {
    const Snapshot input = snapshotOf(clumpyBodies(60'000, 9, 100));
    const Snapshot expected = evolve(
        input, PmConfig{.cells = {64, 48, 128}, .box = box, .kernel = PmKernel::Pm4}, 5, 0.01);
    EXPECT_TRUE(
        sameState(evolve(input, PmConfig{.cells = {64, 48, 128}, .box = box}, 5, 0.01), expected));
}

PMSIM_ON_EACH_DEVICE(PmPitfalls);

}  // namespace
}  // namespace pmsim::test
