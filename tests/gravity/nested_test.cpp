// Nested meshes, placed by hand, against Newton's law and a single mesh.
#include <gtest/gtest.h>
#include <omp.h>

#include "models/random.hpp"
#include "physics/pair_force.hpp"
#include "plan/patch_plan.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

/// Cells of 1, 1/2, 1/4 and 1/8 about the origin, and a second patch of 1/2 beside them.
PmConfig nest(Assignment assignment = assignmentOf<Tsc>) {
    PmConfig config{.cells = {64, 32, 32},
                    .box = 58,
                    .assignment = assignment,
                    .gradientOrder = 4,
                    .boundary = Boundary::Isolated,
                    .softening = 0.125};
    config.nesting = {.mostLevels = maxLevels,
                      .patches = {{0, {20, 4, 4}, {48, 48, 48}},
                                  {0, {44, 8, 6}, {32, 32, 40}},
                                  {1, {12, 14, 12}, {48, 40, 48}},
                                  {3, {14, 10, 12}, {40, 40, 48}}}};
    return config;
}

/// Unequal masses, spread evenly in radius.
std::vector<Body> cuspAt(const Vec3d& centre, double radius, int count) {
    std::vector<Body> bodies;
    for (int i = 0; i < count; ++i) {
        RandomStream random(11, i);
        bodies.push_back({(0.5 + random.uniform()) / count,
                          centre + random.direction() * (radius * random.uniform()),
                          random.direction() * 0.3});
    }
    return bodies;
}

class Nested : public OnEachDevice {};

TEST_P(Nested, APointMassPullsAsPlummerSaysThroughEveryLevelAndBeyond) {
    ASSERT_TRUE(patchesFit(nest()));
    std::vector<Body> bodies{{1, {0.13, -0.07, 0.21}}};
    for (int i = 0; i < 3000; ++i) {
        RandomStream random(5, i);
        bodies.push_back(
            {0, bodies[0].position + random.direction() * (0.4 * std::pow(150, random.uniform()))});
    }
    const Snapshot result = evolve(isolatedOf(bodies), nest());
    double sumOfSquares = 0;
    for (std::size_t i = 1; i < bodies.size(); ++i) {
        GravityOf<double> exact{};
        Pair(bodies[i].position, bodies[0].position, square(0.125)).pullTarget<true>(1, exact);
        const double error =
            norm(particlesOf(result).acceleration[i].as<double>() - exact.acceleration) /
            norm(exact.acceleration);
        // A level that was left out, or counted twice, would err by 30% or more. In a taper, a
        // single pair is off by up to 5%, and its potential by 2%.
        ASSERT_LT(error, 0.1) << "at " << norm(bodies[i].position - bodies[0].position);
        ASSERT_NEAR(particlesOf(result).potential[i] / exact.potential, 1, 0.03);
        sumOfSquares += square(error);
    }
    EXPECT_LT(std::sqrt(sumOfSquares / 3000), 0.01);  // Two or three levels err by 0.5% each.
}

TEST_P(Nested, ThePotentialIsAsUnbiasedAsTheForce) {
    std::vector<Body> bodies = cuspAt({0.1, 0, -0.2}, 3, 4000);
    const std::size_t sources = bodies.size();
    for (const Body& body : cuspAt({0.2, 0.1, -0.2}, 1, 300)) bodies.push_back({0, body.position});
    const Snapshot result = evolve(isolatedOf(bodies), nest());
    double ours = 0;
    GravityOf<double> exact{};
    for (std::size_t i = sources; i < bodies.size(); ++i) {
        ours += particlesOf(result).potential[i];
        for (std::size_t j = 0; j < sources; ++j) {
            Pair(bodies[i].position, bodies[j].position, square(0.125))
                .pullTarget<true>(bodies[j].mass, exact);
        }
    }
    // What the Green's function makes up for the differences would leave it too deep by more.
    EXPECT_NEAR(ours / exact.potential, 1, 0.0015);
}

TEST_P(Nested, ForcesAreEqualAndOppositeAcrossEveryEdge) {
    for (const auto& [name, assignment] : assignmentNames) {
        const Snapshot result = evolve(isolatedOf(cuspAt({7, 1, -2}, 10, 3000)), nest(assignment));
        const auto& particles = particlesOf(result);
        Vec3d net{};
        double gross = 0;
        for (std::size_t i = 0; i < particles.size(); ++i) {
            const Vec3d force = particles.acceleration[i].as<double>() * double{particles.mass[i]};
            net += force;
            gross += norm(force);
        }
        EXPECT_LT(norm(net), 2e-6 * gross) << name;  // Single precision's rounding.
    }
}

TEST_P(Nested, MassPassedUpIsWhatTheOutermostMeshWouldHaveHad) {
    const Snapshot input = isolatedOf(cuspAt({3, 1, -2}, 20, 3000));
    for (const auto& [name, assignment] : assignmentNames) {
        PmConfig single = nest(assignment);
        single.nesting = {};
        // Positions are rounded to a few millionths of a cell.
        EXPECT_LT(relativeError(evolve(input, nest(assignment)).density->values,
                                evolve(input, single).density->values),
                  1e-5)
            << name;
    }
}

TEST_P(Nested, NeitherThreadsNorOutputNorARestartChangeABit) {
    const Snapshot input = isolatedOf(cuspAt({2, 0, 1}, 25, 5000));
    PmConfig moved = nest();
    moved.centre = {1, 0, -1};
    moved.nesting.patches = {{0, {24, 4, 6}, {48, 48, 40}}, {1, {12, 14, 10}, {48, 40, 48}}};
    const auto step = StepFactors::newtonian(0.2);

    const int threads = omp_get_max_threads();
    omp_set_num_threads(3);
    Snapshot whole = input;
    Snapshot halfway = input;
    const Dynamics dynamics = makeDynamics(device(), nest(), input);
    for (int n = 0; n < 6; ++n) {
        if (n == 2) dynamics.isolatedMesh->moveTo(moved);
        dynamics.integrator->advance(step, {});
        if (n == 3) dynamics.download(halfway, {.density = true});
    }
    dynamics.download(whole, {});

    omp_set_num_threads(1);
    EXPECT_TRUE(sameState(evolve(halfway, moved, 2, 0.2), whole));
    EXPECT_FALSE(sameState(evolve(halfway, nest(), 2, 0.2), whole));
    omp_set_num_threads(threads);
}

/// The GPU adds in any order, so only exact sums are the same on each rerun. The CPU's nested
/// meshes add in the same way, which shows when the particles come in another order.
TEST_P(Nested, DiagnosticsAreExactSumsWhateverTheParticlesFeelAndWhereverTheyGo) {
    struct Case {
        const char* name;
        double speed, dt;
        ExternalPotentials external;
    };
    PmConfig single = nest();
    single.nesting = {};
    for (const Case& c : {Case{"a light cloud in a deep potential",
                               0,
                               0.3,
                               {{.shape = "plummer", .parameters = {1e3, 2}}}},
                          Case{"escapers", 1e3, 1e12, {}}}) {
        std::vector<Body> bodies = cuspAt({2, 0, 1}, 8, 5000);
        for (Body& body : bodies) body = {body.mass * 1e-6, body.position, body.velocity * c.speed};
        for (const PmConfig& config : onGpu() ? std::vector{nest(), single} : std::vector{nest()}) {
            const auto sums = [&] {
                Snapshot input = isolatedOf(bodies);
                input.external = c.external;
                const Dynamics dynamics = makeDynamics(device(), config, input);
                const Conserved start = dynamics.integrator->conserved();
                for (int n = 0; n < 3; ++n)
                    dynamics.integrator->advance(StepFactors::newtonian(c.dt), {});
                const Conserved end = dynamics.integrator->conserved();
                return std::tuple(start.potential, end.kinetic, end.potential, end.momentum,
                                  end.angularMomentum);
            };
            const auto forwards = sums();
            std::ranges::reverse(bodies);
            EXPECT_EQ(sums(), forwards) << c.name;
        }
    }
}

PMSIM_ON_EACH_DEVICE(Nested);

}  // namespace
}  // namespace pmsim::test
