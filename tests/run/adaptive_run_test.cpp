// Runs on adaptive meshes, from the command line.
#include "io/file.hpp"
#include "io/formats.hpp"
#include "models/random.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class AdaptiveRuns : public CommandsOnEachDevice {
protected:
    /// In all, in each shell, and for each type: what the manual promises.
    static void expectAccurateForces(const std::string& flags, std::size_t leastRows) {
        SCOPED_TRACE(flags);
        EXPECT_THAT(run("check --csv errors.csv --overwrite " + flags),
                    HasSubstr("adaptive meshes"));
        EXPECT_GE(csvColumn("errors.csv", "median").size(), leastRows);
        EXPECT_THAT(csvColumn("errors.csv", "median"), testing::Each(testing::Lt(1e-3)));
        EXPECT_THAT(csvColumn("errors.csv", "99%"), testing::Each(testing::Lt(5e-3)));
    }

    static void expectResumesToTheSameBytes(const std::string& config) {
        writeFile("run.yaml", config);
        run("-c run.yaml -o whole");
        run("-c whole/config.yaml -o again");
        EXPECT_TRUE(contentsOf("again/snapshot_0003.hdf5") ==
                    contentsOf("whole/snapshot_0003.hdf5"));
        for (const char* name : {"snapshot_0002.hdf5", "snapshot_0003.hdf5"})
            std::filesystem::remove(std::string("again/") + name);
        run("--resume again --threads 1");
        EXPECT_TRUE(contentsOf("again/snapshot_0003.hdf5") ==
                    contentsOf("whole/snapshot_0003.hdf5"));
        EXPECT_EQ(contentsOf("again/diagnostics.csv"), contentsOf("whole/diagnostics.csv"));
    }
};

TEST_P(AdaptiveRuns, EachTypeOfAGalaxyOrAMergerHasItsForceToATenthOfAPerCent) {
    linkExamples();
    expectAccurateForces(
        "--model initial_conditions/milky-way.yaml -n 1e5 --method pm --softening 50pc --sample "
        "190",
        4);
    expectAccurateForces(
        "--model initial_conditions/merger.yaml -n 120000 --softening halo=300pc,100pc --sample "
        "190",
        3);
}

TEST_P(AdaptiveRuns, FilesFromOtherCodesGetTheSameAccuracy) {
    for (const auto& [name, flags] :
         {std::pair("changa_king_soft.bin", ""),
          {"galaxy_littleendian.dat", "--units galactic --softening 1kpc"}}) {
        if (!std::filesystem::exists(referenceFile(name)))
            GTEST_SKIP() << "No " << referenceFile(name);
        std::filesystem::copy(referenceFile(name), name);
        expectAccurateForces(fmt::format("-f {} {} --method pm --sample 190", name, flags), 1);
    }
}

TEST_P(AdaptiveRuns, ACheckSamplesTheHeaviestBodyAndTheRarestType) {
    std::vector<Body> bodies;
    for (int i = 0; i < 5000; ++i) {
        bodies.push_back({i == 1234 ? 100.0 : 1.0,
                          RandomStream(1, i).direction() * RandomStream(2, i).uniform()});
    }
    Snapshot snapshot = isolatedOf(bodies);
    snapshot.countByType = {0, 4997, 0, 0, 0, 3};
    writeSnapshot("in.hdf5", snapshot);
    const std::string printed =
        run("check -f in.hdf5 --units nbody --method pm --softening 0.01 --sample 100");
    EXPECT_THAT(printed, testing::ContainsRegex("all +[^ ]+ +[^ ]+ +100 "));
    EXPECT_THAT(printed, testing::ContainsRegex("type5 +[^ ]+ +[^ ]+ +3 "));
    EXPECT_THAT(printed, testing::ContainsRegex("heaviest +[^ ]+ +[^ ]+ +1 "));
}

TEST_P(AdaptiveRuns, AMergerResumesToTheSameBytes) {
    writeFile("twins.yaml", R"(units: nbody
galaxies:
  - {builtin: plummer, particles: 1500, position: [-5, 0, 0], velocity: [3.5, 0, 0]}
  - {builtin: plummer, particles: 1500, position: [5, 1, 0], velocity: [-3.5, 0, 0]}
)");
    expectResumesToTheSameBytes(R"(model: twins.yaml
external: {type: point_mass, mass: 0.01}
gravity: {method: pm, softening: 0.2, softening_kernel: spline}
time: {end: 1.5}
output: {every: 0.5}
)");
}

TEST_P(AdaptiveRuns, ABoxAtFullResolutionResumesToTheSameBytes) {
    // Steps this short take their potential energy only now and then.
    expectResumesToTheSameBytes(R"(model: cosmological
particles: 12^3
cosmology: {start_redshift: 9}
gravity: {box: 12, softening: 0.025}
time: {steps: 15, final_redshift: 8}
output: {redshifts: [8.7, 8.35]}
)");
    // In a lattice this young, forces all but cancel, and their relative errors are larger.
    EXPECT_LT(std::abs(csvColumn("whole/diagnostics.csv", "layzer_irvine").back()), 2e-3);
    EXPECT_LT(csvColumn("whole/diagnostics.csv", "force_error").back(), 5e-3);
}

TEST_P(AdaptiveRuns, OnlyASofteningOrOurOwnSnapshotAsksABoxForFullResolution) {
    const std::string lattice = "--model cosmological -n 8^3 --box 20 --steps 0 ";
    const auto adaptive = HasSubstr("adaptive meshes");
    EXPECT_THAT(run(lattice + "-o plain"), Not(adaptive));
    EXPECT_THAT(run(lattice + "--softening 0.05 -o full"),
                testing::AllOf(adaptive, HasSubstr("0.05, as a spline")));
    const std::string again = "-f full/snapshot_0000.hdf5 ";
    EXPECT_THAT(run(again + "--steps 0 -o again"),
                testing::AllOf(adaptive, HasSubstr("0.05, as a spline")));
    EXPECT_THAT(run(again + "--steps 0 --softening 0 -o coarse"), Not(adaptive));
    EXPECT_THAT(run("-f coarse/snapshot_0000.hdf5 --steps 0 -o still"), Not(adaptive));
    EXPECT_THAT(run("check " + again), adaptive);
    EXPECT_THAT(run("check --mesh 16 --softening 0.3 " + again),
                testing::AllOf(Not(adaptive), HasSubstr("softening 0.3")));

    Snapshot foreign = readParticleFile("plain/snapshot_0000.hdf5").snapshot;
    foreign.softening = Softening::of(0.05);
    writeSnapshot("foreign.hdf5", foreign);
    EXPECT_THAT(run("-f foreign.hdf5 --steps 0 -o other"), Not(adaptive));

    // The spectrum does not depend on how the forces are found.
    EXPECT_LT(
        relativeError(csvColumn("full/power.csv", "power"), csvColumn("plain/power.csv", "power")),
        1e-5);
}

TEST_P(AdaptiveRuns, TheForceErrorIsRecordedAtEachSnapshotAndNowhereElse) {
    const std::string printed =
        run("--model plummer -n 2000 --method pm --dt 0.05 --steps 4 --snapshot-every 0.1 "
            "--diagnostics-every 1 -o out");
    EXPECT_THAT(printed, HasSubstr("At t = 0.2, half are within"));
    const auto errors = csvColumn("out/diagnostics.csv", "force_error");
    for (std::size_t step = 0; step <= 4; ++step)
        EXPECT_TRUE(step % 2 == 0 ? errors.at(step) < 1e-3 : std::isnan(errors.at(step))) << step;
    EXPECT_ANY_THROW(hdf5Dataset("out/snapshot_0001.hdf5", "PartType1/Acceleration"));
}

TEST_P(AdaptiveRuns, TheOutermostMeshSetsTheCellsAndTheDensityButCutsNothingOff) {
    run("--model plummer -n 5000 --steps 0 --mesh 32 --box 8 --centre 0.5,0,0 --levels 2 "
        "--refine-above 0.5 --fields density -o out");
    EXPECT_EQ(csvColumn("out/diagnostics.csv", "levels").front(), 2);
    EXPECT_EQ(csvColumn("out/diagnostics.csv", "cell").front(), 8.0 / 32 / 2);
    EXPECT_LT(csvColumn("out/diagnostics.csv", "force_error_90").front(), 2e-3);
    EXPECT_EQ(hdf5Dataset("out/snapshot_0000.hdf5", "Mesh/Density").size(), 32 * 32 * 32);
}

TEST_P(AdaptiveRuns, TightBinariesAreResolvedWhereASingleMeshSaysThatItCannot) {
    std::vector<Body> bodies;
    for (int i = 0; i < 200; ++i) {
        const Vec3d place = Int3{i / 2 % 5, i / 10 % 5, i / 50}.as<double>();
        bodies.push_back({1, place + Vec3d{i % 2 * 1e-4, 0, 0}});
    }
    writeSnapshot("binaries.hdf5", isolatedOf(bodies));
    const std::string command =
        "-f binaries.hdf5 --units nbody --method pm --softening 1e-4 --steps 0 ";
    run(command + "-o pairs");
    EXPECT_LT(csvColumn("pairs/diagnostics.csv", "force_error_90").front(), 1e-3);
    EXPECT_THAT(run(command + "--levels 1 --mesh 32 -o single"), HasSubstr("too coarse"));
}

TEST_P(AdaptiveRuns, WhatHasASingleMeshSaysSo) {
    const std::string sphere = "--model plummer -n 1000 --steps 0 ";
    expectRefusal(on(sphere + "--levels 3 --kernel pm3"), {"single mesh", "--levels 1"});
    expectRefusal(on(sphere + "--levels 3 --method direct"), {"--method pm"});
    expectRefusal(on(sphere + "--levels 1 --refine-above 2"), {"single mesh"});
    expectRefusal(on(sphere + "--levels 1 --softening-kernel spline"), {"one Plummer softening"});
    expectRefusal(on(sphere + "--levels 1 --precision mixed"), {"single precision"});
    const std::string disc = "--model exp-disc -n 1000 ";
    expectRefusal(on(disc + "--levels 3"), {"--softening"});
    expectRefusal(on(disc + "--kernel pm2 --softening 0.1"), {"--kernel auto"});
    expectRefusal(on(disc + "--softening 100"), {"tenth of the box"});
    run(sphere + "--kernel pm3 --mesh 32 -o variant");
    EXPECT_THAT(contentsOf("variant/config.yaml"), HasSubstr("levels: 1"));
}

PMSIM_ON_EACH_DEVICE(AdaptiveRuns);

}  // namespace
}  // namespace pmsim::test
