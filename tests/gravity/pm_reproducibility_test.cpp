// The bits of a run depend on nothing but its input and its steps.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/on_each_device.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

class PmReproducibility : public OnEachDevice {
protected:
    /// About a cell a step, so that particles stray from their windows and are sorted again.
    static constexpr double dt = 0.1;
    static constexpr int steps = 12;

    const PmConfig config_{.cells = {64, 40, 72}, .box = box};
    const std::vector<Body> bodies_ = clumpyBodies(40'001, 6);
    const Snapshot input_ = snapshotOf(bodies_);
};

TEST_P(PmReproducibility, EveryVariantGivesTheBitsOfTheFusedKernel) {
    const Snapshot input = snapshotOf(clumpyBodies(6001, 7));
    for (const auto& [scheme, assignment] : assignmentNames) {
        for (const int order : {2, 4}) {
            PmConfig config{.cells = {36, 20, 27},
                            .box = box,
                            .assignment = assignment,
                            .gradientOrder = order};
            const Snapshot fused = evolve(input, config, 4, 0.3);
            for (const auto& [name, kernel] : pmKernelNames) {
                config.kernel = kernel;
                EXPECT_TRUE(sameState(evolve(input, config, 4, 0.3), fused))
                    << name << ", " << scheme << ", order " << order;
            }
        }
    }
}

TEST_P(PmReproducibility, TheBlockSizeChangesNothing) {
    const Snapshot input = snapshotOf(clumpyBodies(1025, 8));
    PmConfig config{.cells = {35, 9, 66}, .box = box, .gradientOrder = 4};
    const Snapshot fused = evolve(input, config, 2, dt);
    for (const PmKernel kernel : {PmKernel::Pm2, PmKernel::Pm3, PmKernel::Pm3bis, PmKernel::Pm4}) {
        for (const int blockSize : {1, 3, 32, 33, 1024}) {
            config.kernel = kernel;
            config.blockSize = blockSize;
            EXPECT_TRUE(sameState(evolve(input, config, 2, dt), fused))
                << nameOf(pmKernelNames, kernel) << ", " << blockSize;
        }
    }
}

/// The variant never sorts and has no windows, so this checks all of that machinery.
TEST_P(PmReproducibility, RandomProblemsAgreeWithAnUnsortedVariant) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 engine(seed);
        const auto draw = [&](int least, int most) {
            return std::uniform_int_distribution(least, most)(engine);
        };
        PmConfig config{.cells = {draw(4, 70), draw(4, 70), draw(4, 70)},
                        .box = box,
                        .assignment = assignmentNames[seed % 3].value,
                        .gradientOrder = 2 * draw(1, 2)};
        std::vector<Body> bodies = clumpyBodies(draw(1, 20'000), seed, std::pow(10, draw(-1, 2)));
        for (Body& body : bodies) body.mass *= std::pow(10, -draw(0, static_cast<int>(seed % 9)));

        const Snapshot fused = evolve(snapshotOf(bodies), config, 8, dt);
        config.kernel = PmKernel::Pm4;
        EXPECT_TRUE(sameState(evolve(snapshotOf(bodies), config, 8, dt), fused)) << "seed " << seed;
    }
}

TEST_P(PmReproducibility, RerunsOnAnyThreadCountAgreeInParticlesAndDiagnostics) {
    const int usualThreads = omp_get_max_threads();
    const auto runOn = [&](int threads) {
        omp_set_num_threads(threads);
        Snapshot state = input_;
        const Dynamics dynamics = makeDynamics(device(), config_, state);
        for (int step = 0; step < steps; ++step)
            dynamics.integrator->advance(StepFactors::newtonian(dt), {});
        const Conserved sums = dynamics.integrator->conserved();
        dynamics.download(state, {});
        omp_set_num_threads(usualThreads);
        return std::pair(
            state, std::tuple(sums.kinetic, sums.potential, sums.momentum, sums.angularMomentum));
    };
    const auto [state, sums] = runOn(1);
    EXPECT_FALSE(sameState(state, input_));
    for (const int threads : {1, 2, 3}) {
        const auto [again, sumsAgain] = runOn(threads);
        EXPECT_TRUE(sameState(again, state)) << threads;
        EXPECT_EQ(sumsAgain, sums) << threads;
    }
}

TEST_P(PmReproducibility, LookingAtARunChangesNothing) {
    for (const PmKernel kernel : {PmKernel::Fused, PmKernel::Pm0}) {
        PmConfig config = config_;
        config.kernel = kernel;
        Snapshot watched = input_;
        const Dynamics dynamics = makeDynamics(device(), config, watched);
        for (int step = 0; step < steps; ++step) {
            EXPECT_GT(dynamics.integrator->advance(StepFactors::newtonian(dt),
                                                   {.stageTimes = true})[Stage::Solve],
                      0);
            if (step % 2 == 0) dynamics.integrator->conserved();
            if (step % 3 == 0) dynamics.download(watched, {.potential = true, .density = true});
        }
        dynamics.download(watched, {});
        EXPECT_TRUE(sameState(watched, evolve(input_, config, steps, dt)));
    }
}

TEST_P(PmReproducibility, ASnapshotHoldsAllThatTheNextStepNeeds) {
    const Snapshot halfway = evolve(input_, config_, steps / 2, dt);
    EXPECT_TRUE(
        sameState(evolve(halfway, config_, steps / 2, dt), evolve(input_, config_, steps, dt)));
}

TEST_P(PmReproducibility, AParticleDoesNotDependOnItsPlaceInTheInput) {
    const Snapshot forwards = evolve(input_, config_, steps, dt);
    Snapshot backwards = evolve(snapshotOf({bodies_.rbegin(), bodies_.rend()}), config_, steps, dt);
    auto& particles = std::get<Particles<float>>(backwards.particles);
    std::ranges::reverse(particles.position);
    std::ranges::reverse(particles.velocity);
    EXPECT_TRUE(sameState(backwards, forwards));
}

PMSIM_ON_EACH_DEVICE(PmReproducibility);

}  // namespace
}  // namespace pmsim::test
