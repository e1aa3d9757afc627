// Isolated meshes against Newton's law and a convolution written out in full.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "backend/reduction.hpp"
#include "core/rotation.hpp"
#include "models/random.hpp"
#include "physics/pair_force.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

/// With cells of 1.
PmConfig meshOf(const Int3& cells, const Vec3d& centre = {}) {
    return {.cells = cells,
            .box = std::max({cells.x, cells.y, cells.z}) - 4.0,
            .boundary = Boundary::Isolated,
            .centre = centre};
}

/// A clump off the origin, of unequal masses.
std::vector<Body> clumpAt(const Vec3d& centre, double radius, int count) {
    std::vector<Body> bodies;
    for (int i = 0; i < count; ++i) {
        RandomStream random(7, i);
        bodies.push_back({(0.5 + random.uniform()) / count,
                          centre + random.direction() * (radius * random.uniform()),
                          random.direction() * 0.2});
    }
    return bodies;
}

class Isolated : public OnEachDevice {
protected:
    /// The worst relative error in the pull of a unit mass at `source` on tracers at `places`.
    [[nodiscard]] double worstError(const PmConfig& config, const Vec3d& source,
                                    const std::vector<Vec3d>& places) const {
        std::vector<Body> bodies{{1, source}};
        for (const Vec3d& place : places) bodies.push_back({0, place});
        const Snapshot result = evolve(isolatedOf(bodies), config);
        double worst = 0;
        for (std::size_t i = 1; i < bodies.size(); ++i) {
            GravityOf<double> exact{};
            Pair(bodies[i].position, source, square(config.softening)).pullTarget<false>(1, exact);
            const Vec3d error =
                particlesOf(result).acceleration[i].as<double>() - exact.acceleration;
            worst = Largest{}(worst, norm(error) / norm(exact.acceleration));
        }
        EXPECT_GT(places.size(), 10);
        return worst;
    }
};

/// The places `distance` from `source`, in random directions, that lie within `half` of `centre`.
std::vector<Vec3d> shellInside(const Vec3d& source, double distance, const Vec3d& centre,
                               double half) {
    std::vector<Vec3d> places;
    for (int i = 0; i < 1000; ++i) {
        const Vec3d place = source + RandomStream(3, i).direction() * distance;
        const Vec3d d = place - centre;
        if (std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)}) <= half)
            places.push_back(place);
    }
    return places;
}

// Second-order differences of 1 / r are off by (h / r)^2, and the two clouds add about as much.
TEST_P(Isolated, APointMassPullsAsNewtonSaysAnywhereInTheMesh) {
    const Vec3d centre{10, -20, 5};
    const PmConfig config = meshOf({48, 48, 48}, centre);
    const double half = config.box / 2;
    std::vector<Vec3d> sources{{0.3, 0.1, -0.45}, {half, 3.2, -7.7}};
    for (int corner = 0; corner < 8; ++corner) {
        sources.push_back(
            Int3{(corner & 1) * 2 - 1, (corner & 2) - 1, (corner & 4) / 2 - 1}.as<double>() * half);
    }
    for (const Vec3d& offset : sources) {
        const Vec3d source = centre + offset;
        EXPECT_LT(worstError(config, source, shellInside(source, 12, centre, half)), 0.02);
        EXPECT_LT(worstError(config, source, shellInside(source, 24, centre, half)), 0.005);
    }
}

TEST_P(Isolated, NoImageIsFeltAtTheOppositeCorner) {
    for (const auto& [name, assignment] : assignmentNames) {
        for (const int order : {2, 4}) {
            SCOPED_TRACE(fmt::format("{}, order {}", name, order));
            PmConfig config = meshOf({32, 32, 32});
            config.assignment = assignment;
            config.gradientOrder = order;
            const Vec3d corner = config.sides() * 0.5;
            // An image would be off by 100%. NGP misplaces both ends by up to 0.9 of 45 cells.
            EXPECT_LT(worstError(config, corner * -1.0, shellInside(corner, 0.3, {}, corner.x)),
                      assignment == assignmentOf<Ngp> ? 0.1 : 0.002);
        }
    }
}

TEST_P(Isolated, ThePotentialIsTheConvolutionWithTheSoftenedKernel) {
    for (const Int3 cells :
         {Int3{20, 15, 9}, Int3{11, 32, 13}, Int3{64, 8, 10}, Int3{135, 8, 8}, Int3{128, 9, 63},
          Int3{256, 8, 128}, Int3{8, 35, 256}, Int3{512, 8, 8}, Int3{8, 8, 512}}) {
        for (const double softening : {0.0, 0.6, 30.0}) {
            SCOPED_TRACE(
                fmt::format("{} x {} x {}, softening {}", cells.x, cells.y, cells.z, softening));
            PmConfig config = meshOf(cells);
            config.assignment = assignmentOf<Ngp>;
            config.softening = softening;
            config.gravitationalConstant = 2.5;
            std::vector<Body> bodies;
            for (int i = 0; i < 100; ++i) {
                RandomStream random(5, i);
                Vec3d node = config.origin();
                for (int axis = 0; axis < 3; ++axis)
                    node[axis] += 2.5 + std::floor(random.uniform() * (cells[axis] - 4));
                bodies.push_back({random.uniform(), node});
            }
            std::vector<double> expected;
            for (const Body& body : bodies) {
                double potential = 0;
                for (const Body& other : bodies) {
                    const double r = norm(body.position - other.position);
                    potential -= 2.5 * other.mass / std::hypot(r > 0 ? r : 1 / 2.38008, softening);
                }
                expected.push_back(potential);
            }
            // Rounding, in single precision.
            EXPECT_LT(
                relativeError(particlesOf(evolve(isolatedOf(bodies), config)).potential, expected),
                2e-6);
        }
    }
}

TEST_P(Isolated, AFlatMeshGivesTheSoftenedForce) {
    PmConfig config = meshOf({128, 128, 16});
    config.softening = 8;
    std::vector<Vec3d> places;
    for (int n = 1; n < 40; ++n)
        places.push_back(Rotation::aboutZ(n).x * (1.5 * n) + Vec3d{0, 0, 4});
    // The cells add about one cell of softening: 1.5 (1 / 8)^2.
    EXPECT_LT(worstError(config, {0.2, 0.4, -3.3}, places), 0.03);
}

TEST_P(Isolated, ParticlesOutsideFeelTheMassInsideWhereverItIs) {
    const Vec3d source{6, -4, 2};
    for (const double distance : {45.0, 300.0, 1e7}) {
        // They inherit the mesh's error at its nearest face, 16 cells from the source.
        EXPECT_LT(worstError(meshOf({48, 48, 48}), source, shellInside(source, distance, {}, 1e8)),
                  0.03);
    }
}

TEST_P(Isolated, AParticleLeavesTheMeshAndReturnsWithItsEnergy) {
    PmConfig config = meshOf({32, 32, 32});
    config.softening = 2;
    config.gravitationalConstant = 100;
    // It starts 10 cells out, and turns at about 30, twice as far as the mesh reaches.
    Snapshot state = isolatedOf({{1, {}}, {1e-6, {10, 0, 0}, {0, 3.8, 0}}});
    const Dynamics dynamics = makeDynamics(device(), config, state);
    const auto energyAndRadius = [&] {
        dynamics.download(state, {.potential = true});
        const Particles<float>& p = particlesOf(state);
        return std::pair(dot(p.velocity[1], p.velocity[1]) / 2 + p.potential[1],
                         norm(p.position[1]));
    };
    const double start = energyAndRadius().first;
    double farthest = 0;
    double radius = 0;
    for (int step = 0; step < 400 && (farthest < 20 || radius > 11); ++step) {
        dynamics.integrator->advance(StepFactors::newtonian(0.25), {});
        farthest = Largest{}(farthest, radius = energyAndRadius().second);
    }
    EXPECT_GT(farthest, 25);
    EXPECT_LE(radius, 11);
    EXPECT_NEAR(energyAndRadius().first, start, 0.1);  // 1% of the potential at the start.
}

TEST_P(Isolated, OnlyWhatIsInsideIsDeposited) {
    const Snapshot result = evolve(
        isolatedOf({{1, {5.9, 0, 0}}, {2, {6.1, 0, 0}}, {4, {0, -1e6, 0}}, {8, {-6, -6, -6}}}),
        meshOf({16, 16, 16}));
    EXPECT_NEAR(meshMass(result), 9, 1e-5);
    EXPECT_EQ(result.density.value().origin, (Vec3d{-8, -8, -8}));
    EXPECT_EQ(particlesOf(result).position[2].y, -1e6F);
}

TEST_P(Isolated, ASystemOffCentreKeepsItsMomentum) {
    PmConfig config = meshOf({32, 32, 32});
    const Dynamics dynamics =
        makeDynamics(device(), config, isolatedOf(clumpAt({6, -5, 4}, 3, 5000)));
    const Conserved start = dynamics.integrator->conserved();
    for (int step = 0; step < 100; ++step)
        dynamics.integrator->advance(StepFactors::newtonian(0.1), {});
    const Conserved end = dynamics.integrator->conserved();
    ASSERT_EQ(dynamics.integrator->particles().stats()(tally::OutsideMesh{config.geometry()}).count,
              0);
    EXPECT_LT(norm(end.momentum - start.momentum), 1e-5 * std::sqrt(2 * end.kinetic));
}

TEST_P(Isolated, EveryKernelGivesTheSameBitsWithStraysPotentialsAndAMovingMesh) {
    Snapshot input = isolatedOf(clumpAt({1, 2, 0}, 12, 6000));
    input.external = {{.shape = "nfw", .parameters = {5, 4, 10}},
                      {.shape = "bar", .parameters = {1, 3, 1, 1, 0.3, 20}}};
    for (const auto& [assignment, order] :
         {std::pair(assignmentOf<Ngp>, 2), {assignmentOf<Cic>, 2}, {assignmentOf<Tsc>, 4}}) {
        std::optional<Snapshot> first;
        for (const auto& [name, kernel] : pmKernelNames) {
            PmConfig config = meshOf({24, 20, 12});
            config.assignment = assignment;
            config.gradientOrder = order;
            config.kernel = kernel;
            Snapshot state = input;
            const Dynamics dynamics = makeDynamics(device(), config, state);
            for (int step = 1; step <= 6; ++step) {
                dynamics.integrator->advance(StepFactors::newtonian(0.5, 0.5 * step), {});
                if (step == 3) {
                    config.centre = {1, 2, 0};
                    config.box = 25;
                    dynamics.isolatedMesh->moveTo(config);
                }
                if (kernel == PmKernel::Fused) dynamics.integrator->conserved();
            }
            dynamics.download(state, {});
            if (!first) first = state;
            EXPECT_TRUE(sameState(state, *first)) << name << ", order " << order;
        }
    }
}

PMSIM_ON_EACH_DEVICE(Isolated);

}  // namespace
}  // namespace pmsim::test
