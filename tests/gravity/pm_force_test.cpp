// Mesh forces against analytic answers and independent codes.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/reference_pm.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using std::numbers::pi;

class PmForce : public OnEachDevice {
protected:
    /// A float coordinate of up to 100 cells is known to 4e-6 of a cell, which bounds the weights;
    /// the FFT and the differences add about 1e-6. A wrong weight or stencil gives 1e-2 or more.
    static constexpr double singlePrecision = 2e-5;

    void expectMatchesReference(const Snapshot& input, const PmConfig& config) const {
        const ReferenceGravity expected = referencePm(particlesOf(input), config);
        const Snapshot actual = evolve(input, config);
        EXPECT_LT(relativeError(actual.density.value().values, expected.density), singlePrecision);
        EXPECT_LT(relativeError(particlesOf(actual).potential, expected.potential),
                  singlePrecision);
        EXPECT_LT(relativeError(particlesOf(actual).acceleration, expected.acceleration),
                  singlePrecision);
    }

    static constexpr double wavenumber = 2 * pi / box;
    static constexpr double amplitude = 0.5;

    /// Gravity in the density 1 + amplitude cos(k x), sampled `perCell` times a cell along x.
    [[nodiscard]] Snapshot planeWave(PmConfig config, int cells, int perCell) const {
        config.cells = {cells, 4, 4};
        const int samples = cells * perCell;
        std::vector<Body> bodies;
        for (int i = 0; i < samples; ++i) {
            const double x = (i + 0.5) * box / samples;
            const double mass = (1 + amplitude * std::cos(wavenumber * x)) * std::pow(box, 3);
            for (int column = 0; column < 16; ++column) {
                const Int3 cell{0, column / 4, column % 4};
                bodies.push_back({mass / (samples * 16),
                                  {x, (cell.y + 0.5) * box / 4, (cell.z + 0.5) * box / 4}});
            }
        }
        return evolve(snapshotOf(bodies), config);
    }
};

TEST_P(PmForce, EveryAssignmentAndOrderMatchesTheReference) {
    const Snapshot input = snapshotOf(clumpyBodies(20'000, 1));
    for (const auto& [name, assignment] : assignmentNames) {
        for (const int order : {2, 4}) {
            SCOPED_TRACE(fmt::format("{}, order {}", name, order));
            expectMatchesReference(input, {.cells = {40, 32, 36},
                                           .box = box,
                                           .gravitationalConstant = 2.5,
                                           .assignment = assignment,
                                           .gradientOrder = order});
        }
    }
}

TEST_P(PmForce, MeshesOfAnyShapeMatchTheReference) {
    const Snapshot input = snapshotOf(clumpyBodies(5000, 2));
    for (const Int3 cells : {Int3{48, 48, 48}, Int3{100, 100, 100}, Int3{96, 64, 32},
                             Int3{17, 23, 19}, Int3{4, 4, 4}, Int3{5, 131, 7}}) {
        SCOPED_TRACE(fmt::format("{} x {} x {}", cells.x, cells.y, cells.z));
        expectMatchesReference(
            input,
            {.cells = cells, .box = box, .assignment = assignmentOf<Tsc>, .gradientOrder = 4});
    }
}

TEST_P(PmForce, AnyParticleCountMatchesTheReference) {
    for (const int count : {2, 255, 257}) {
        SCOPED_TRACE(count);
        expectMatchesReference(snapshotOf(clumpyBodies(count, 3)),
                               {.cells = {12, 12, 12}, .box = box});
    }
}

TEST_P(PmForce, ALoneParticleFeelsNoForce) {
    constexpr int cells = 48;
    for (const auto& [name, assignment] : assignmentNames) {
        const Snapshot result =
            evolve(snapshotOf({{1, {1.234, 5.97, 0.02}}}),
                   PmConfig{.cells = {cells, cells, cells}, .box = box, .assignment = assignment});
        // Rounding error, relative to its own pull one cell away.
        EXPECT_LT(norm(particlesOf(result).acceleration[0]), 1e-5 / std::pow(box / cells, 2))
            << name;
    }
}

TEST_P(PmForce, APlaneWaveConvergesAtTheOrderOfTheAssignment) {
    for (const auto& [name, assignment] : assignmentNames) {
        for (const int order : {2, 4}) {
            const auto errorAt = [&](int cells) {
                const Snapshot result = planeWave(
                    {.box = box, .assignment = assignment, .gradientOrder = order}, cells, 4);
                std::vector<Vec3d> exact;
                for (const Vec3f& p : particlesOf(result).position) {
                    exact.push_back(
                        {-4 * pi * amplitude * std::sin(wavenumber * p.x) / wavenumber, 0, 0});
                }
                return relativeError(particlesOf(result).acceleration, exact);
            };
            // NGP's force is a staircase. The others are limited to second order by their windows
            // and the Laplacian. The next term in (k h) is worth under 0.1 in the exponent.
            const double expected = assignment == assignmentOf<Ngp> ? 1 : 2;
            EXPECT_NEAR(std::log2(errorAt(32) / errorAt(64)), expected, 0.1) << name << order;
        }
    }
}

TEST_P(PmForce, TheDifferencesOfAPlaneWaveConvergeAtTheirOwnOrder) {
    for (const int order : {2, 4}) {
        const auto errorAt = [&](int cells) {
            const Snapshot result = planeWave(
                {.box = box, .assignment = assignmentOf<Ngp>, .gradientOrder = order}, cells, 1);
            const Particles<float>& particles = particlesOf(result);
            const double phiAmplitude =
                particles.potential[0] / std::cos(wavenumber * particles.position[0].x);
            std::vector<Vec3d> exact;
            for (const Vec3f& p : particles.position) {
                exact.push_back({phiAmplitude * wavenumber * std::sin(wavenumber * p.x), 0, 0});
            }
            return relativeError(particles.acceleration, exact);
        };
        // Coarse meshes keep the error far above rounding; the next term is worth 0.04.
        EXPECT_NEAR(std::log2(errorAt(12) / errorAt(24)), order, 0.1);
    }
}

TEST_P(PmForce, DiagnosticsAreTheSumsOverTheParticles) {
    Snapshot state = snapshotOf(clumpyBodies(30'000, 4));
    const Dynamics dynamics =
        makeDynamics(device(), PmConfig{.cells = {32, 32, 32}, .box = box}, state);
    for (int step = 0; step < 3; ++step)
        dynamics.integrator->advance(StepFactors::newtonian(0.05), {});
    const Conserved actual = dynamics.integrator->conserved();
    dynamics.download(state, {.potential = true});

    const Particles<float>& particles = particlesOf(state);
    Conserved expected;
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const double m = particles.mass[i];
        const Vec3d r = particles.position[i].as<double>() - Vec3d{3, 3, 3};
        const Vec3d v = particles.velocity[i].as<double>();
        expected.kinetic += m * (v.x * v.x + v.y * v.y + v.z * v.z) / 2;
        expected.potential += m * particles.potential[i] / 2;
        expected.momentum += v * m;
        expected.angularMomentum +=
            Vec3d{r.y * v.z - r.z * v.y, r.z * v.x - r.x * v.z, r.x * v.y - r.y * v.x} * m;
    }
    // The sums are of order 1, and each mass is rounded to a float number of quanta.
    constexpr double tolerance = 1e-7;
    EXPECT_NEAR(actual.kinetic, expected.kinetic, tolerance);
    EXPECT_NEAR(actual.potential, expected.potential, tolerance);
    EXPECT_LT(norm(actual.momentum - expected.momentum), tolerance);
    EXPECT_LT(norm(actual.angularMomentum - expected.angularMomentum), tolerance);
}

TEST_P(PmForce, StepsAreKickDriftKick) {
    constexpr double dt = 0.1;
    const PmConfig config{.cells = {16, 16, 16}, .box = box};
    const Snapshot input =
        snapshotOf({{1, {2, 3, 3}, {0, 0.3, 0}}, {2, {3.5, 3.2, 2.9}, {0.1, 0, 0}}});
    const Snapshot output = evolve(input, config, 1, dt);
    const auto before = referencePm(particlesOf(input), config).acceleration;
    const auto after = referencePm(particlesOf(output), config).acceleration;

    for (std::size_t i = 0; i < 2; ++i) {
        const Vec3d halfway = particlesOf(input).velocity[i].as<double>() + before[i] * (dt / 2);
        const Vec3d position = particlesOf(input).position[i].as<double>() + halfway * dt;
        // A few roundings of numbers up to 4. A missing half kick is worth 1e-2.
        EXPECT_LT(norm(particlesOf(output).position[i].as<double>() - position), 1e-6);
        EXPECT_LT(
            norm(particlesOf(output).velocity[i].as<double>() - (halfway + after[i] * (dt / 2))),
            1e-6);
    }
}

TEST_P(PmForce, TwentyNgpStepsLandWhereStarsPmDoes) {
    const auto answer = referenceFile("exp32.ngp-step20.f32");
    if (!std::filesystem::exists(answer)) GTEST_SKIP() << answer << " is absent";
    const Snapshot input = readParticleFile(referenceFile("exp32.a.bin")).snapshot;
    std::vector<Vec3f> expected(input.size());
    InputFile(answer).read(0, std::span(expected));

    for (const auto& [name, kernel] : pmKernelNames) {
        const PmConfig config{
            .cells = {32, 32, 32}, .box = box, .assignment = assignmentOf<Ngp>, .kernel = kernel};
        const Snapshot result = evolve(input, config, 20, 0.01);
        std::vector<double> misses;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            misses.push_back(norm(particlesOf(result).position[i] - expected[i]));
            ASSERT_FALSE(std::isnan(misses.back())) << name;  // Sorting would hide it.
        }
        std::ranges::sort(misses);
        const double median = misses[misses.size() / 2];
        const double percentile99 = misses[misses.size() * 99 / 100];
        RecordProperty(std::string(name), fmt::format("{:.2g}, {:.2g}", median, percentile99));
        // A double-precision run is 8e-7 and 4e-6 away. The tail is particles on a cell's face.
        EXPECT_LT(median, 2e-6) << name;
        EXPECT_LT(percentile99, 2e-5) << name;
    }
}

PMSIM_ON_EACH_DEVICE(PmForce);

}  // namespace
}  // namespace pmsim::test
