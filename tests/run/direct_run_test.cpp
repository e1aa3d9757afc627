// Direct summation and `pmsim check`, through the command line.
#include "backend/reduction.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Lt;
using testing::Pointwise;

class DirectRuns : public CommandsOnEachDevice {
protected:
    /// The three-body orbit of Chenciner and Montgomery, with Simo's initial conditions.
    DirectRuns() {
        writeFile("eight.txt",
                  "1 -0.97000436  0.24308753 0 -0.466203685 -0.43236573 0\n"
                  "1  0.97000436 -0.24308753 0 -0.466203685 -0.43236573 0\n"
                  "1  0           0          0  0.93240737   0.86473146 0\n");
    }

    static void expectEightCloses(const std::string& flags, double tolerance) {
        run("-f eight.txt --t-end 6.32591 -o out --overwrite " + flags);
        EXPECT_THAT(hdf5Dataset("out/snapshot_0005.hdf5", "PartType1/Coordinates"),
                    Pointwise(DoubleNear(tolerance),
                              hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/Coordinates")));
    }

    static double largestEnergyDrift(const std::string& folder) {
        const auto energy = csvColumn(folder + "/diagnostics.csv", "total");
        EXPECT_GE(energy.size(), 2);
        double worst = 0;
        for (const double value : energy) worst = Largest{}(worst, std::abs(value / energy[0] - 1));
        return worst;
    }
};

TEST_P(DirectRuns, TheFigureEightCloses) {
    // The period is known to 5e-6, and leapfrog's error is of order dt^2.
    expectEightCloses("--precision double --dt 1e-4 --diagnostics-every 1000", 1e-4);
    EXPECT_EQ(hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/Coordinates").front(), -0.97000436);
    expectEightCloses("", 1e-2);
    expectEightCloses("--precision single", 1e-2);
}

TEST_P(DirectRuns, ThreeBodiesGetNeitherAMeshNorASoftening) {
    EXPECT_THAT(run("-f eight.txt"), AllOf(HasSubstr("direct summation"),
                                           HasSubstr("softening  0\n"), HasSubstr("dt automatic")));
}

TEST_P(DirectRuns, AStarWithManyAsteroidsIsAFewBodySystem) {
    std::string table = "m x y z vx vy vz\n1 0 0 0 0 0 0\n";
    for (int n = 1; n <= 300; ++n)
        table += fmt::format("1e-12 {} 0 0 0 {} 0\n", n, 1 / std::sqrt(n));
    writeFile("belt.txt", table);
    EXPECT_THAT(run("-f belt.txt --steps 1"), HasSubstr("softening  0\n"));
}

TEST_P(DirectRuns, OnlySystemsThatAreFarApartNeedTheirForcesInDoublePrecision) {
    const auto withOffsetOfFirst = [](std::size_t moved) {
        std::vector<Body> bodies = clumpyBodies(300, 1);
        for (std::size_t i = 0; i < moved; ++i) bodies[i].position.x += 1e5;
        writeSnapshot("cluster.txt", snapshotOf(bodies, Precision::Double));
        return run("-f cluster.txt --method direct --steps 0");
    };
    EXPECT_THAT(withOffsetOfFirst(0), HasSubstr("in mixed"));
    EXPECT_THAT(withOffsetOfFirst(300), HasSubstr("in mixed"));
    EXPECT_THAT(withOffsetOfFirst(30), HasSubstr("in double"));
}

TEST_P(DirectRuns, ABoxThatDoesNotSuitItsParticlesIsNotUsedUnasked) {
    mustRun("ic plummer -n 300 -o sphere.hdf5");
    Snapshot sphere = readParticleFile("sphere.hdf5").snapshot;
    sphere.box = 1000;
    writeSnapshot("outside.hdf5", sphere);
    expectRefusal(on("-f outside.hdf5"), {"outside", "--boundary isolated"});
    for (Vec3f& position : std::get<Particles<float>>(sphere.particles).position)
        position += {500, 500, 500};
    writeSnapshot("speck.hdf5", sphere);
    expectRefusal(on("-f speck.hdf5"), {"cells of 31.2", "--boundary isolated"});
    EXPECT_THAT(run("-f speck.hdf5 --boundary isolated --steps 1"), HasSubstr("direct summation"));
}

TEST_P(DirectRuns, AnAutomaticStepLandsOnListedTimesAndTheEnd) {
    run("-f eight.txt --t-end 0.7 --set output.times=0.1,0.333,0.7 --snapshot-every none -o out");
    std::vector<double> times;
    for (const std::string& name : filesIn("out")) {
        if (name.ends_with(".hdf5"))
            times.push_back(hdf5Attribute("out/" + name, "Header", "Time"));
    }
    EXPECT_THAT(times, ElementsAre(0.1, 0.333, 0.7));
}

TEST_P(DirectRuns, AnAutomaticStepCarriesAnEccentricBinaryThroughItsPericentres) {
    writeFile("binary.txt", "m x y z vx vy vz\n1 0 0 0 0 0 0\n0.001 1.99 0 0 0 0.0709 0\n");
    run("-f binary.txt --units nbody --t-end 31.4 -o out");
    // At pericentre the potential is 200 times the energy, and the step resolves it to 0.01^2.
    const auto energy = csvColumn("out/diagnostics.csv", "total");
    EXPECT_NEAR(energy.back() / energy.front(), 1, 1e-3);
}

TEST_P(DirectRuns, APlummerSphereKeepsItsEnergyWithDefaultSettings) {
    mustRun("ic plummer -n 16384 -o sphere.hdf5");
    run("-f sphere.hdf5 --t-end 10 -o out");
    EXPECT_LT(largestEnergyDrift("out"), 1e-4);
    // It stays in equilibrium: sampling leaves about 1% of noise in the virial ratio.
    const auto kinetic = csvColumn("out/diagnostics.csv", "kinetic");
    const auto potential = csvColumn("out/diagnostics.csv", "potential");
    for (std::size_t row = 0; row < kinetic.size(); ++row)
        EXPECT_NEAR(-2 * kinetic[row] / potential[row], 1, 0.03);
}

TEST_P(DirectRuns, APeriodicFileRunsWithOpenBoundariesAndSaysSo) {
    writeSnapshot("pair.a.bin", snapshotOf({{0, {5.9, 3, 3}, {1, 0, 0}}, {0, {1, 3, 3}}}));
    EXPECT_THAT(run("-f pair.a.bin --method direct --t-end 1 -o out"),
                HasSubstr("open boundaries"));
    EXPECT_GT(hdf5Dataset("out/snapshot_0005.hdf5", "PartType1/Coordinates").front(), 6.8);
    EXPECT_EQ(hdf5Attribute("out/snapshot_0005.hdf5", "Header", "BoxSize"), 0);
    expectRefusal(on("-f pair.a.bin --method direct --boundary periodic"), {"open boundaries"});
}

TEST_P(DirectRuns, SettingsThatTheMethodWouldIgnoreAreRefused) {
    writeSnapshot("box.a.bin", snapshotOf(clumpyBodies(10, 1)));
    expectRefusal(on("-f eight.txt --boundary periodic"), {"needs a box"});
    expectRefusal(on("-f eight.txt --method direct --mesh 32"), {"no mesh"});
    expectRefusal(on("-f eight.txt --method direct --kernel pm3"), {"other method"});
    expectRefusal(on("-f eight.txt --block-size 100"), {"multiple of 32"});
    expectRefusal(on(onGpu() ? "-f eight.txt --kernel simd" : "-f eight.txt --kernel shared"),
                  {"symmetric"});
    expectRefusal(on("-f box.a.bin --precision double"), {"--method direct"});
    expectRefusal(on("-f box.a.bin --softening 0.1 --levels 1"), {"softened by its cells"});
    expectRefusal(on("-f eight.txt --steps 5 --set output.times=0.01"), {"--t-end"});
    expectRefusal(on("-f eight.txt --fields density"), {"mesh"});
}

TEST_P(DirectRuns, CoincidentParticlesNeedASoftening) {
    writeFile("twins.txt", "1 0 0 0 0 0 0\n1 1 2 3 0 0 0\n1 1 2 3 0 0 0\n");
    expectRefusal(on("-f twins.txt --t-end 1"), {"Particles 2 and 3", "--softening"});
    run("-f twins.txt --t-end 1 --softening 0.1 -o out");
    EXPECT_LT(largestEnergyDrift("out"), 1e-4);  // 0.01^2, from the step's rule.
}

TEST_P(DirectRuns, AHeadOnCollisionEndsTheRunAndNamesTheStep) {
    writeFile("crash.txt", "1 -1 0 0 0 0 0\n1 1 0 0 0 0 0\n");
    const Outcome outcome = pmsim(on("-f crash.txt --t-end 5 -o out"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors,
                AllOf(HasSubstr("At step"), HasSubstr("t = 2.22"), HasSubstr("--softening")));
}

TEST_P(DirectRuns, CompareClimbsTheLadder) {
    mustRun("ic hernquist -n 1000 -o halo.tipsy");
    const std::string output =
        run("compare -f halo.tipsy --threads 2 --steps 1 --block-size 64 --csv table.csv");
    for (const DirectKernel kernel : directKernelsOn(onGpu())) {
        EXPECT_THAT(output, HasSubstr(fmt::format("\n{} ", nameOf(directKernelNames, kernel))));
    }
    std::vector<double> threads{1, 1, 2, 2};
    threads.resize(onGpu() ? 9 : 4, 64);
    EXPECT_EQ(csvColumn("table.csv", "threads"), threads);
    EXPECT_THAT(csvColumn("table.csv", "error"), Each(AllOf(testing::Gt(0), Lt(1e-5))));
}

TEST_P(DirectRuns, CheckShowsRoundingForDirectSummationAndConvergenceForAMesh) {
    mustRun("ic plummer -n 3000 -o sphere.hdf5");
    run("check -f sphere.hdf5 --csv direct.csv");
    EXPECT_EQ(csvColumn("direct.csv", "count"),
              (std::vector<double>{1000, 125, 125, 125, 125, 125, 125, 125, 125}));
    EXPECT_THAT(csvColumn("direct.csv", "worst"), Each(Lt(1e-5)));

    // These few bodies lie many cells apart, where the mesh's error falls as the square of its
    // cell.
    writeSnapshot("box.a.bin",
                  snapshotOf({{1, {1, 1, 1}}, {2, {2.3, 1.4, 5.2}}, {1, {4, 3.1, 2.5}}}));
    EXPECT_THAT(run("check -f box.a.bin --mesh 48 --assignment tsc --csv coarse.csv"),
                HasSubstr("Ewald"));
    run("check -f box.a.bin --mesh 96 --assignment tsc --csv fine.csv");
    const double fine = csvColumn("fine.csv", "median").front();
    EXPECT_NEAR(csvColumn("coarse.csv", "median").front() / fine, 4, 0.5);
    EXPECT_LT(fine, 3e-3);
}

PMSIM_ON_EACH_DEVICE(DirectRuns);

}  // namespace
}  // namespace pmsim::test
