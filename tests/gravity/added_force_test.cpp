// A force of one's own, beside a mesh. That takes the plain leapfrog in place of the fused sweep.
#include <gtest/gtest.h>

#include "cpu/backend.hpp"
#include "cpu/cpu.hpp"
#include "gravity/pm/mesh_force.hpp"
#include "integrate/leapfrog.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

struct UniformPull : Force<float> {
    UniformPull(std::int64_t particleCount, Vec3f pull)
        : count(particleCount), acceleration(pull) {}

    void addTo(const GravitySums<float>& sums) override {
        for (std::int64_t i = 0; i < count; ++i) sums.add(i, {acceleration, 0}, 0);
    }

    std::int64_t count;
    Vec3f acceleration;
};

std::unique_ptr<Integrator> withPull(const Snapshot& start, const PmConfig& mesh, Vec3f pull) {
    const MassRange masses = massRangeOf(start);
    auto system = std::make_unique<DeviceSystem<CpuBackend, float>>(start, masses, masses.quantum(),
                                                                    false, [](const auto&) {});
    Forces<float> forces;
    forces.push_back(std::make_unique<MeshForce<CpuBackend>>(*system, mesh));
    forces.push_back(std::make_unique<UniformPull>(masses.count, pull));
    return std::make_unique<Leapfrog<CpuBackend, float>>(std::move(system), std::move(forces),
                                                         StepLimits{.addsBounds = true}, start.time,
                                                         start.box);
}

/// To t = 0.4.
Snapshot evolved(Integrator& integrator, Snapshot snapshot) {
    for (int step = 0; step < 8; ++step) integrator.advance(StepFactors::newtonian(0.05), {});
    integrator.particles().download(snapshot);
    return snapshot;
}

TEST(AddedForce, OneThatIsZeroLeavesTheBitsOfTheFusedSweep) {
    const Snapshot start = snapshotOf(clumpyBodies(5000, 3));
    for (const Boundary boundary : {Boundary::Periodic, Boundary::Isolated}) {
        Snapshot input = start;
        if (boundary == Boundary::Isolated) input.box.reset();
        const PmConfig mesh{
            .cells = {24, 20, 28}, .box = box, .boundary = boundary, .centre = {3, 3, 3}};
        const Dynamics fused = makeCpuDynamics(mesh, input);
        const auto plain = withPull(input, mesh, {});
        EXPECT_TRUE(sameState(evolved(*plain, input), evolved(*fused.integrator, input)));
        EXPECT_EQ(plain->longestStep(), fused.integrator->longestStep());
    }
}

TEST(AddedForce, AUniformOneAddsItsImpulse) {
    const Snapshot start = snapshotOf(clumpyBodies(5000, 3));
    const auto integrator = withPull(start, {.cells = {24, 24, 24}, .box = box}, {0, 0, 2});
    const double before = integrator->conserved().momentum.z;
    evolved(*integrator, start);
    // The mesh conserves momentum but for the rounding of single precision.
    EXPECT_NEAR(integrator->conserved().momentum.z - before, massRangeOf(start).total * 2 * 0.4,
                1e-5);
}

}  // namespace
}  // namespace pmsim::test
