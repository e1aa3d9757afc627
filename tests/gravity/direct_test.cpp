// Direct summation against an independent sum and analytic orbits.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <numbers>

#include "models/models.hpp"
#include "observe/force_check.hpp"
#include "observe/sample.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

struct Reference {
    std::vector<Vec3d> acceleration;
    std::vector<double> potential;
};

/// Newton's law as it stands in a textbook, on the numbers that a float holds.
Reference referenceSum(const Snapshot& snapshot, double g, double softening) {
    const Particles<float>& particles = particlesOf(snapshot);
    Reference result{std::vector<Vec3d>(particles.size()), std::vector<double>(particles.size())};
#pragma omp parallel for
    for (std::size_t i = 0; i < particles.size(); ++i) {
        for (std::size_t j = 0; j < particles.size(); ++j) {
            if (i == j) continue;
            const Vec3d d = particles.position[j].as<double>() - particles.position[i].as<double>();
            const double s = std::sqrt(dot(d, d) + softening * softening);
            result.acceleration[i] += d * (g * particles.mass[j] / (s * s * s));
            result.potential[i] -= g * particles.mass[j] / s;
        }
    }
    return result;
}

class Direct : public OnEachDevice {
protected:
    /// Rounding grows as the root of the number of terms, from 6e-8 or 1e-16 a term.
    static double toleranceFor(Precision precision) {
        return precision == Precision::Single ? 1e-5 : 1e-13;
    }

    void expectMatches(const Reference& expected, Snapshot input, const DirectConfig& config,
                       Precision precision) const {
        SCOPED_TRACE(fmt::format("{}, block {}, {}, N = {}, softening {}",
                                 nameOf(directKernelNames, config.kernel), config.blockSize,
                                 nameOf(precisionNames, precision), input.size(),
                                 config.softening.most()));
        input.setPrecision(precision);
        std::visit(
            [&](const auto& result) {
                EXPECT_LT(relativeError(result.acceleration, expected.acceleration),
                          toleranceFor(precision));
                EXPECT_LT(relativeError(result.potential, expected.potential),
                          toleranceFor(precision));
            },
            evolve(input, config).particles);
    }

    /// Two bodies at the apocentre of an orbit with a = 1 and G M = 1, so a period of 2 pi.
    static Snapshot keplerOrbit(double eccentricity) {
        const double r = 1 + eccentricity;
        const double v = std::sqrt((1 - eccentricity) / r);
        return snapshotOf(
            {{0.75, {-r / 4, 0, 0}, {0, -v / 4, 0}}, {0.25, {3 * r / 4, 0, 0}, {0, 3 * v / 4, 0}}},
            Precision::Double);
    }

    [[nodiscard]] static DirectConfig fastestFor(std::int64_t count, double softening) {
        const DirectKernel kernel = fastestDirectKernel(onGpu(), count);
        return {.softening = Softening::of(softening),
                .kernel = kernel,
                .blockSize = fastestDirectBlockSize(kernel, count)};
    }
};

TEST_P(Direct, EveryKernelMatchesTheReference) {
    for (const int count : {1, 2, 255, 257, 10'001}) {
        const Snapshot input = snapshotOf(clumpyBodies(count, 1));
        const double softening = count == 257 || count == 10'001 ? 0.02 : 0;
        const Reference expected = referenceSum(input, 2.5, softening);
        for (const DirectKernel kernel : directKernelsOn(onGpu())) {
            for (const auto& [name, precision] : precisionNames) {
                expectMatches(expected, input, {2.5, Softening::of(softening), kernel}, precision);
            }
        }
    }
}

TEST_P(Direct, AnyBlockSizeAndTileCountMatchesTheReference) {
    // These counts give odd and even numbers of tiles, full and not.
    for (const int count : {512, 700, 1025, 4100}) {
        std::vector<Body> bodies = clumpyBodies(count, 2);
        for (Body& body : bodies)
            body.mass = count == 700 ? body.mass : 1e-3;  // Equal masses have a fast path.
        const Snapshot input = snapshotOf(bodies);
        const Reference expected = referenceSum(input, 1, 0);
        for (const DirectKernel kernel : directKernelsOn(onGpu())) {
            for (const int blockSize : onGpu() ? std::vector{32, 96, 512} : std::vector{32}) {
                for (const auto& [name, precision] : precisionNames) {
                    expectMatches(expected, input, {1, {}, kernel, blockSize}, precision);
                }
            }
        }
    }
}

TEST_P(Direct, TheDefaultIsAccurateOnASampleOfManyParticles) {
    // A million particles would keep two CPU cores busy for minutes.
    const std::int64_t count = onGpu() ? 1 << 20 : 1 << 15;
    Snapshot sphere = makePlummerSphere(count, 1);
    const Dynamics dynamics = makeDynamics(device(), fastestFor(count, 0.01), sphere);
    dynamics.download(sphere, {.acceleration = true});
    const std::vector<SampledForce> forces =
        sampleForces(sphere, 200, 1, Softening::of(0.01), exactSummerOf(device()));
    ASSERT_EQ(forces.size(), 200);
    for (const SampledForce& force : forces) ASSERT_LT(force.relativeError(), 1e-5);
}

TEST_P(Direct, WorksInSinglePrecisionInCgsUnits) {
    std::vector<Body> bodies = clumpyBodies(300, 3);
    for (Body& body : bodies) body = {body.mass * 6e35, body.position * 3e18};
    const Snapshot input = snapshotOf(bodies);
    expectMatches(referenceSum(input, 6.67e-8, 0), input, {6.67e-8, {}, DirectKernel::Symmetric},
                  Precision::Single);
}

TEST_P(Direct, MasslessTracersFallAndPullNothing) {
    const Snapshot input = snapshotOf({{1, {0, 0, 0}}, {0, {2, 0, 0}}, {0, {2, 1e-3, 0}}});
    for (const DirectKernel kernel : directKernelsOn(onGpu())) {
        const Snapshot result = evolve(input, DirectConfig{.kernel = kernel}, 1, 0.01);
        EXPECT_EQ(particlesOf(result).velocity[0], Vec3f{});
        EXPECT_NEAR(particlesOf(result).velocity[1].x, -0.0025,
                    1e-7);  // It falls by 1e-5 meanwhile.
    }
}

TEST_P(Direct, AnEccentricKeplerOrbitConvergesAtSecondOrder) {
    const Snapshot start = keplerOrbit(0.9);
    const auto missAfterOneOrbit = [&](int steps) {
        const Snapshot end = evolve(start, fastestFor(2, 0), steps, 2 * std::numbers::pi / steps);
        return norm(positionsAt(end, {1})[0] - positionsAt(start, {1})[0]);
    };
    const double coarse = missAfterOneOrbit(8000);
    const double fine = missAfterOneOrbit(16'000);
    // The pericentre takes 40 coarse steps, so the next order is worth under 0.01.
    EXPECT_NEAR(std::log2(coarse / fine), 2, 0.02);
    EXPECT_LT(fine, 2e-3);
}

TEST_P(Direct, TheAutomaticStepFollowsItsRules) {
    const auto stepOf = [&](const Snapshot& input, double softening) {
        DirectConfig config = fastestFor(static_cast<std::int64_t>(input.size()), softening);
        config.gravitationalConstant = 2;
        return makeDynamics(device(), config, input).integrator->longestStep();
    };
    // A few roundings in single precision.
    const auto expectStep = [](double actual, double expected) {
        EXPECT_NEAR(actual / expected, 1, 1e-5);
    };
    expectStep(stepOf(snapshotOf({{1, {0, 0, 0}}, {3, {8, 0, 0}}}), 0),
               0.01 * std::sqrt(512.0 / 8));
    expectStep(stepOf(snapshotOf({{1, {0, 0, 0}}, {3, {8, 0, 0}, {0, 50, 0}}}), 0), 0.01 * 8 / 50);
    EXPECT_EQ(stepOf(snapshotOf({{1, {0, 0, 0}}}), 0), INFINITY);

    // One tight pair, anywhere among many bodies, sets the step.
    for (const auto& [first, second] : {std::pair{0, 600}, {299, 300}, {17, 317}}) {
        std::vector<Body> bodies = clumpyBodies(601, 4);
        bodies[first] = {1, {20, 20, 20}};
        bodies[second] = {1, {20, 20, 20 + 0x1p-10}};
        expectStep(stepOf(snapshotOf(bodies), 0), 0.01 * std::sqrt(0x1p-30 / 4));
    }

    const Snapshot crowd = snapshotOf(clumpyBodies(601, 5));
    double largest = 0;
    for (const Vec3d& a : referenceSum(crowd, 2, 0.1).acceleration)
        largest = std::max(largest, norm(a));
    expectStep(stepOf(crowd, 0.1), 0.1 * std::sqrt(0.1 / largest));
}

TEST_P(Direct, RerunsOnAnyThreadCountGiveTheSameBitsWatchedOrNot) {
    const int usualThreads = omp_get_max_threads();
    for (const DirectKernel kernel : directKernelsOn(onGpu())) {
        for (const auto& [name, precision] : precisionNames) {
            const auto run = [&, precision = precision](int threads, bool watched) {
                omp_set_num_threads(threads);
                Snapshot state = snapshotOf(clumpyBodies(2500, 6), precision);
                const Dynamics dynamics =
                    makeDynamics(device(), DirectConfig{1, Softening::of(0.05), kernel, 64}, state);
                for (int step = 0; step < 4; ++step) {
                    dynamics.integrator->advance(
                        StepFactors::newtonian(dynamics.integrator->longestStep()),
                        {.potential = watched && step % 2 == 0});
                    if (watched && step != 2) dynamics.integrator->conserved();
                }
                dynamics.download(state, {});
                omp_set_num_threads(usualThreads);
                return state;
            };
            const Snapshot first = run(1, false);
            EXPECT_TRUE(sameState(run(2, false), first))
                << nameOf(directKernelNames, kernel) << name;
            EXPECT_TRUE(sameState(run(3, true), first))
                << nameOf(directKernelNames, kernel) << name;
        }
    }
}

TEST_P(Direct, DiagnosticsOfAKeplerOrbitAreItsElements) {
    const Conserved sums =
        makeDynamics(device(), fastestFor(2, 0), keplerOrbit(0.6)).integrator->conserved();
    constexpr double reducedMass = 0.75 * 0.25;
    constexpr double rounding = 1e-15;
    EXPECT_NEAR(sums.energy(), -reducedMass / 2, rounding);
    EXPECT_NEAR(sums.angularMomentum.z, reducedMass * 0.8, rounding);
    EXPECT_NEAR(norm(sums.momentum), 0, rounding);
}

PMSIM_ON_EACH_DEVICE(Direct);

}  // namespace
}  // namespace pmsim::test
