// Adaptive meshes and pairs, against sums that owe them nothing.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <numeric>

#include "cpu/backend.hpp"
#include "fft/fourier_mesh.hpp"
#include "gravity/adaptive/solver.hpp"
#include "models/random.hpp"
#include "observe/sample.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/reference_pairs.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

constexpr std::array bothKernels{SofteningKernel::Plummer, SofteningKernel::Spline};

/// What the solver promises of each particle's force: the median and the 99th percentile.
constexpr double usualForceError = 1e-3;
constexpr double rareForceError = 5e-3;

/// A Hernquist sphere of unit mass and radius, out to 100.
std::vector<Body> cuspOf(int count, unsigned seed = 1) {
    std::vector<Body> bodies;
    for (int i = 0; i < count; ++i) {
        RandomStream random(seed, i);
        const double root = std::sqrt(0.98 * random.uniform());
        bodies.push_back({(0.5 + random.uniform()) / count,
                          random.direction() * (root / (1 - root)), random.direction() * 0.3});
    }
    return bodies;
}

Snapshot inOpenSpace(const std::vector<Body>& bodies) {
    Snapshot snapshot = snapshotOf(bodies, Precision::Double);
    snapshot.box.reset();
    return snapshot;
}

AdaptiveConfig adaptiveFor(const Snapshot& snapshot, const Softening& softening) {
    AdaptiveConfig config{{.cells = {64, 64, 64},
                           .box = snapshot.box.value_or(64),
                           .boundary = snapshot.box ? Boundary::Periodic : Boundary::Isolated},
                          softening};
    config.suit(static_cast<std::int64_t>(snapshot.size()));
    return config;
}

const Particles<double>& wideParticlesOf(const Snapshot& snapshot) {
    return std::get<Particles<double>>(snapshot.particles);
}

class Adaptive : public OnEachDevice {
protected:
    [[nodiscard]] Snapshot solved(const Snapshot& snapshot, const Softening& softening) const {
        return evolve(snapshot, adaptiveFor(snapshot, softening));
    }

    static void expectAccurate(const std::vector<double>& errors) {
        ASSERT_TRUE(std::ranges::all_of(errors, [](double error) { return std::isfinite(error); }));
        EXPECT_LT(quantile(errors, 0.5), usualForceError);
        EXPECT_LT(quantile(errors, 0.99), rareForceError);
    }

    /// Of the forces and potentials of up to 200 particles in a range.
    static void expectAccurate(const Snapshot& result, const Softening& softening,
                               const IndexRange& range) {
        std::vector<double> errors;
        std::vector<double> ofPotential;
        for (const std::size_t n : sampleIndices(range.count, 200)) {
            const std::size_t i = range.first + n;
            const auto [acceleration, potential] = referenceGravity(result, i, softening);
            errors.push_back(norm(wideParticlesOf(result).acceleration[i] - acceleration) /
                             norm(acceleration));
            ofPotential.push_back(std::abs(wideParticlesOf(result).potential[i] / potential - 1));
        }
        expectAccurate(errors);
        expectAccurate(ofPotential);
    }

    /// The net force over the sum of the forces' sizes.
    static double imbalanceOf(const Snapshot& result) {
        const Particles<double>& particles = wideParticlesOf(result);
        Vec3d net{};
        double sizes = 0;
        for (std::size_t i = 0; i < particles.size(); ++i) {
            net += particles.acceleration[i] * particles.mass[i];
            sizes += norm(particles.acceleration[i]) * particles.mass[i];
        }
        return norm(net) / sizes;
    }
};

TEST_P(Adaptive, EachTypeHasItsOwnSofteningWithEitherKernelAndTracersPullNothing) {
    std::vector<Body> bodies = cuspOf(9000);
    for (std::size_t i = 8000; i < bodies.size(); i += 2) bodies[i].mass = 0;
    Snapshot snapshot = inOpenSpace(bodies);
    snapshot.countByType = {0, 5000, 3000, 0, 1000, 0};
    for (const SofteningKernel kernel : bothKernels) {
        const Softening softening{{0.3, 0.3, 0.01, 0.3, 0.08, 0.3}, kernel};
        const Snapshot result = solved(snapshot, softening);
        for (const int type : {haloType, discType, starType}) {
            SCOPED_TRACE(fmt::format("{}, type {}", nameOf(softeningKernelNames, kernel), type));
            expectAccurate(result, softening, result.ofType(type));
        }
        EXPECT_LT(imbalanceOf(result), 1e-7);  // Each force is rounded to single precision.
    }
}

TEST_P(Adaptive, MasslessPointsChangeNoBitOfTheOthersForces) {
    std::vector<Body> bodies = cuspOf(4000);
    const Softening softening = Softening::of(0.01);
    const Snapshot alone = solved(inOpenSpace(bodies), softening);
    for (const Body& point : cuspOf(20'000, 2)) bodies.push_back({0, point.position * 0.01});
    const Snapshot result = solved(inOpenSpace(bodies), softening);
    HostArray<Vec3d> ofMassive = wideParticlesOf(result).acceleration;
    ofMassive.resize(alone.size());
    EXPECT_TRUE(sameBytes(ofMassive, wideParticlesOf(alone).acceleration));
}

TEST_P(Adaptive, APointMassPullsAsPlummerSaysThroughEveryLevel) {
    // A light cusp about it makes the levels. The mass is in many pieces, or it would be summed
    // directly.
    std::vector<Body> bodies = cuspOf(6000);
    for (Body& body : bodies) body.mass *= 1e-9;
    bodies.insert(bodies.end(), 200, {1.0 / 200, {0.013, -0.007, 0.021}});
    const Snapshot result = solved(inOpenSpace(bodies), Softening::of(0.02));
    std::vector<double> errors;
    for (std::size_t i = 0; i < 6000; ++i) {
        const Vec3d d = bodies.back().position - bodies[i].position;
        const Vec3d exact = d * std::pow(dot(d, d) + square(0.02), -1.5);
        errors.push_back(norm(wideParticlesOf(result).acceleration[i] - exact) / norm(exact));
    }
    // One pair has no others to average its aliases with, and at the pairs' reach it loses 1.4%. A
    // level that was left out, or counted twice, would err by 30% or more.
    EXPECT_LT(quantile(errors, 0.5), 2 * usualForceError);
    EXPECT_LT(quantile(errors, 0.9), rareForceError);
    EXPECT_LT(std::ranges::max(errors), 0.02);
}

TEST_P(Adaptive, ABlackHoleInACuspPullsAndIsPulledExactly) {
    std::vector<Body> bodies = cuspOf(20'000);
    bodies.push_back({0, {0.007, 0, 0}});
    bodies.push_back({0.01, {}});
    Snapshot snapshot = inOpenSpace(bodies);
    snapshot.countByType = {0, 20'001, 0, 0, 0, 1};
    const Softening softening = Softening::of(0.002);
    const Snapshot result = solved(snapshot, softening);
    expectAccurate(result, softening, result.ofType(haloType));
    // Beside it, the cusp's part and error are a hundredth of the whole. Its own force is rounded.
    for (const auto& [i, tolerance] : {std::pair(20'000, 5e-5), {20'001, 2e-7}}) {
        const Vec3d exact = referenceGravity(result, i, softening).acceleration;
        EXPECT_LT(norm(wideParticlesOf(result).acceleration[i] - exact) / norm(exact), tolerance);
    }
    EXPECT_NEAR(wideParticlesOf(result).potential.back() /
                    referenceGravity(result, 20'001, softening).potential,
                1, 2e-7);
}

TEST_P(Adaptive, SmallAndFarSystemsKeepTheirOwnGravity) {
    for (const double distance : {30.0, 3000.0, 1e5, 1e9}) {
        for (const int count : {80, 2000}) {
            SCOPED_TRACE(fmt::format("{} at {}", count, distance));
            std::vector<Body> bodies = cuspOf(3000);
            for (const Body& body : cuspOf(count, 2)) {
                bodies.push_back(
                    {1.0 / 3000, Vec3d{-0.6, 0, 0.8} * distance + body.position * 0.02});
            }
            const Softening softening = Softening::of(distance == 1e5 ? 0 : 0.002);
            const Snapshot result = solved(inOpenSpace(bodies), softening);
            expectAccurate(result, softening, {0, 3000});
            expectAccurate(result, softening, {3000, count});
        }
    }
}

TEST_P(Adaptive, ForcesInABoxAreEwaldsAndTheirPotentialHasNoMean) {
    std::vector<Body> bodies = clumpyBodies(6000, 3);
    constexpr int probes = 12;
    for (int n = 0; n < probes * probes * probes; ++n) {
        bodies.push_back({0, nodeOf(n, {probes, probes, probes}).as<double>() * (box / probes) +
                                 Vec3d{0.25, 0.25, 0.25}});
    }
    Snapshot snapshot = snapshotOf(bodies, Precision::Double);
    wrapIntoBox(snapshot);
    const std::vector<std::size_t> sample = sampleIndices(bodies.size(), 300);
    for (const SofteningKernel kernel : bothKernels) {
        const Softening softening = Softening::of(0.01, kernel);
        const Snapshot result = solved(snapshot, softening);
        const std::vector<Vec3d> exact = exactAccelerations(snapshot, sample, 1, softening);
        std::vector<double> errors(sample.size());
        for (std::size_t n = 0; n < sample.size(); ++n) {
            errors[n] =
                norm(wideParticlesOf(result).acceleration[sample[n]] - exact[n]) / norm(exact[n]);
        }
        expectAccurate(errors);
        EXPECT_LT(imbalanceOf(result), 1e-7);

        // The probes sample a clump of depth 1 coarsely. A wrong zero would be 0.01 or more.
        const auto& potential = wideParticlesOf(result).potential;
        EXPECT_NEAR(std::accumulate(potential.begin() + 6000, potential.end(), 0.0) /
                        (probes * probes * probes),
                    0, 1e-3);
    }
}

TEST_P(Adaptive, AFaintWaveInALatticePullsAsLinearTheorySays) {
    constexpr int perSide = 36;
    constexpr double amplitude = 0.1 * box / perSide;
    const auto displacementAt = [](double x) {
        return amplitude * std::sin(2 * std::numbers::pi * x / box);
    };
    std::vector<Body> bodies;
    std::vector<Vec3d> expected;
    for (int n = 0; n < perSide * perSide * perSide; ++n) {
        const Vec3d q = nodeOf(n, {perSide, perSide, perSide}).as<double>() * (box / perSide) +
                        Vec3d{0.01, 0.02, 0.03};
        bodies.push_back({std::pow(box / perSide, 3), q + Vec3d{displacementAt(q.x), 0, 0}});
        expected.push_back({4 * std::numbers::pi * displacementAt(q.x), 0, 0});
    }
    const Snapshot result = solved(snapshotOf(bodies, Precision::Double),
                                   Softening::of(0.004, SofteningKernel::Spline));
    // Being a lattice costs 0.3% at this wavelength. Blocks that pulled toward their middles would
    // add several per cent.
    EXPECT_LT(relativeError(wideParticlesOf(result).acceleration, expected), 0.008);
}

TEST_P(Adaptive, WhereASystemIsAndHowFastItMovesDoNotMatter) {
    std::vector<Body> bodies = cuspOf(3000);
    const AdaptiveConfig config = adaptiveFor(inOpenSpace(bodies), Softening::of(0.02));
    const Snapshot atRest = evolve(inOpenSpace(bodies), config, 5, 0.01);
    for (Body& body : bodies)
        body = {body.mass, body.position + Vec3d{3e4, -1e5, 7}, body.velocity + Vec3d{0, 900, 100}};
    const Snapshot moving = evolve(inOpenSpace(bodies), config, 5, 0.01);
    // The meshes go with it, so even their errors are the same. What is left is single precision.
    EXPECT_LT(
        relativeError(wideParticlesOf(moving).acceleration, wideParticlesOf(atRest).acceleration),
        1e-5);
}

TEST_P(Adaptive, TheBitsAreTheSameOnAnyThreadsAndWithOrWithoutPotentials) {
    const Snapshot start = inOpenSpace(cuspOf(40'000));
    const AdaptiveConfig config = adaptiveFor(start, Softening::of(0.02));
    const auto stepped = [&](int threads, bool potential) {
        const DeviceScope scope(describeCpu(threads));
        const Dynamics dynamics = makeDynamics(device(), config, start);
        for (int step = 0; step < 2; ++step)
            dynamics.integrator->advance(StepFactors::newtonian(0.01), {.potential = potential});
        Snapshot end = start;
        dynamics.download(end, {});
        return wideParticlesOf(end).velocity;
    };
    EXPECT_TRUE(sameBytes(stepped(1, false), stepped(3, true)));
}

TEST_P(Adaptive, WithTooLittleRoomForBlocksPairsTakeOverAndNothingIsLost) {
    const Snapshot start = inOpenSpace(cuspOf(30'000));
    AdaptiveConfig config = adaptiveFor(start, Softening::of(0.01));
    config.refineAbove = 0.25;
    config.mostCells = 1 << 30;
    const int wanted = makeDynamics(device(), config, start).adaptiveMeshes->hierarchy().blocks;
    config.mostCells = 0;
    EXPECT_LT(makeDynamics(device(), config, start).adaptiveMeshes->hierarchy().blocks, wanted / 2);
    expectAccurate(evolve(start, config), config.softening, start.held());
}

TEST_P(Adaptive, BodiesAtOnePlaceFeelNoForceAndEachOthersPotential) {
    for (const auto& [count, kernel] : {std::pair(1, bothKernels[0]),
                                        {3, bothKernels[0]},
                                        {50'000, bothKernels[0]},
                                        {300, bothKernels[1]}}) {
        const Snapshot result =
            solved(inOpenSpace(std::vector<Body>(count, {1.0 / count, {5, -2, 3}})),
                   Softening::of(0.5, kernel));
        // The scale of both is 1 / softening or its square. A mesh is good to 0.4% of that depth.
        EXPECT_LT(norm(wideParticlesOf(result).acceleration.back()), 1e-5) << count;
        EXPECT_NEAR(wideParticlesOf(result).potential.back(), -2.0 * (count - 1) / count, 8e-3)
            << count;
    }
}

TEST_P(Adaptive, ABodyAtNoFinitePlaceSpoilsEveryForceAndNothingElse) {
    std::vector<Body> bodies = cuspOf(500);
    bodies[7].position.y = NAN;
    const Snapshot result = solved(inOpenSpace(bodies), Softening::of(0.01));
    EXPECT_TRUE(std::isnan(wideParticlesOf(result).acceleration[0].x));
}

TEST_P(Adaptive, RandomSystemsHaveEqualAndOppositeForces) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        RandomStream random(40, seed);
        std::vector<Body> bodies =
            cuspOf(2 + static_cast<int>(3000 * std::pow(random.uniform(), 2)), seed);
        const Vec3d stretch{1, std::pow(1e-3, random.uniform()),
                            seed % 3 == 0 ? 0 : random.uniform()};
        for (Body& body : bodies) body.position = productOf(body.position, stretch);
        Snapshot snapshot = snapshotOf(bodies, Precision::Double);
        snapshot.countByType = {0, bodies.size() - bodies.size() / 3, bodies.size() / 3};
        seed % 2 == 0 ? wrapIntoBox(snapshot) : snapshot.box.reset();
        Softening softening =
            Softening::of(0.3 * std::pow(1e-2, random.uniform()), bothKernels[seed / 2 % 2]);
        softening.length[discType] *= random.uniform();
        // A few bodies' roundings do not average out.
        EXPECT_LT(imbalanceOf(solved(snapshot, softening)), 3e-6) << seed;
    }
}

PMSIM_ON_EACH_DEVICE(Adaptive);

TEST(AdaptiveSolver, ASubsetGetsTheForcesAndTheBlocksOfASystemOfItsOwn) {
    const std::vector<Body> bodies = cuspOf(16'000);
    const adaptive::SolverSetup setup{
        .species = {1, 1, {}, {0.01F}}, .leafSize = 80, .meshBytes = 1 << 24};
    CpuBackend::StageClock clock;
    const auto everyNth = [&](adaptive::Solver<CpuBackend>& solver, std::size_t n) {
        HostArray<Gravity> gravity(bodies.size() / n);
        solver.place(std::ssize(gravity),
                     [&](std::int64_t i) { return adaptive::Body{bodies[i * n].position, 1, 0}; });
        solver.addTo({gravity.data(), nullptr, true}, 1, 1);
        return gravity;
    };
    adaptive::Solver<CpuBackend> ofAll(setup, std::ssize(bodies), clock);
    everyNth(ofAll, 1);
    const int allBlocks = ofAll.size().blocks;
    adaptive::Solver<CpuBackend> ofFew(setup, std::ssize(bodies) / 20, clock);
    EXPECT_TRUE(sameBytes(everyNth(ofAll, 20), everyNth(ofFew, 20)));
    EXPECT_LT(ofAll.size().blocks, allBlocks / 8);
}

}  // namespace
}  // namespace pmsim::test
