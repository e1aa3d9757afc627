// Whole runs, through the command line.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

class Runs : public CommandsOnEachDevice {
protected:
    Runs() { mustRun("ic exp-disc -n 5000 -o disc.a.bin"); }
};

TEST_P(Runs, FillANumberedFolder) {
    const std::string output = run("-f disc.a.bin --steps 4 --snapshot-every 0.02");
    EXPECT_THAT(output, AllOf(HasSubstr(onGpu() ? "GPU 0" : "CPU"), HasSubstr("fused"),
                              HasSubstr("32 x 32 x 32"), HasSubstr("disc-001")));
    EXPECT_THAT(filesIn("disc-001"),
                ElementsAre("config.yaml", "density_0000.png", "density_0001.png",
                            "density_0002.png", "diagnostics.csv", "run.xmf2", "snapshot_0000.hdf5",
                            "snapshot_0000.xmf2", "snapshot_0001.hdf5", "snapshot_0001.xmf2",
                            "snapshot_0002.hdf5", "snapshot_0002.xmf2", "timings.csv"));
    EXPECT_THAT(contentsOf("disc-001/run.xmf2"),
                AllOf(HasSubstr("snapshot_0000.hdf5:/PartType1/Coordinates"),
                      HasSubstr("snapshot_0002.hdf5:/PartType1/Masses"), HasSubstr("\"0.04\"")));
    EXPECT_THAT(csvColumn("disc-001/diagnostics.csv", "step"), ElementsAre(0, 2, 4));

    png_image picture{};
    picture.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_file(&picture, "disc-001/density_0002.png"), 0);
    EXPECT_GT(picture.width, picture.height);
    png_image_free(&picture);

    run("-f disc.a.bin --steps 1 --snapshot-every none");
    EXPECT_THAT(filesIn("disc-002"), ElementsAre("config.yaml", "diagnostics.csv", "timings.csv"));
}

TEST_P(Runs, TheFirstSnapshotIsTheInputInItsOrder) {
    run("-f disc.a.bin --steps 0 -o out");
    const Snapshot input = readParticleFile("disc.a.bin").snapshot;
    const auto stored = [](const std::string& name) {
        return hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/" + name);
    };
    const auto positions = stored("Coordinates");
    const auto velocities = stored("Velocities");
    const auto masses = stored("Masses");
    const auto ids = stored("ParticleIDs");
    ASSERT_EQ(ids.size(), input.size());
    for (std::size_t i = 0; i < input.size(); ++i) {
        ASSERT_EQ(positions[3 * i + 1], particlesOf(input).position[i].y);
        ASSERT_EQ(velocities[3 * i + 2], particlesOf(input).velocity[i].z);
        ASSERT_EQ(masses[i], particlesOf(input).mass[i]);
        ASSERT_EQ(ids[i], i + 1);
    }
    EXPECT_EQ(hdf5Attribute("out/snapshot_0000.hdf5", "Header", "BoxSize"), 6);
}

TEST_P(Runs, StoreTheDensityWithXVaryingFastest) {
    writeSnapshot("one.a.bin", snapshotOf({{2, {1.1, 2.1, 5.9}}}));
    run("-f one.a.bin --steps 0 -o out --mesh 6,12,24 --assignment ngp "
        "--fields density,potential,acceleration");
    std::vector<double> expected(std::size_t{6} * 12 * 24);
    expected[(23 * 12 + 4) * 6 + 1] = 2 / (1 * 0.5 * 0.25);
    EXPECT_EQ(hdf5Dataset("out/snapshot_0000.hdf5", "Mesh/Density"), expected);
    EXPECT_LT(hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/Potential").at(0), 0);
    EXPECT_EQ(hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/Acceleration").size(), 3);
}

TEST_P(Runs, AFreeParticleIsWhereEachSnapshotsTimeSays) {
    writeSnapshot("free.a.bin", snapshotOf({{0, {1, 2, 3}, {0.5, -0.25, 1}}}));
    run("-f free.a.bin --dt 0.3 --snapshot-every 0.5 --t-end 2 -o out");
    double t = 0;
    for (int index = 0; index < 5; ++index) {
        const std::string file = fmt::format("out/snapshot_{:04}.hdf5", index);
        t = hdf5Attribute(file, "Header", "Time");
        // Seven drifts, each rounded to 2.4e-7.
        EXPECT_THAT(hdf5Dataset(file, "PartType1/Coordinates"),
                    Pointwise(DoubleNear(2e-6), {1 + 0.5 * t, 2 - 0.25 * t, 3 + t}));
    }
    EXPECT_EQ(t, 2);
}

TEST_P(Runs, AListedTimeDoesNotUseUpAStep) {
    run("-f disc.a.bin --steps 10 --set output.times=0.005,0.1 --snapshot-every none -o out");
    EXPECT_EQ(hdf5Attribute("out/snapshot_0001.hdf5", "Header", "Time"), 0.1);
}

TEST_P(Runs, TheOutputIntervalDoesNotChangeTheParticles) {
    run("-f disc.a.bin --t-end 0.3 --snapshot-every 1 -o rare");
    run("-f disc.a.bin --t-end 0.3 --snapshot-every 0.035 --diagnostics-every 2 --timings -o "
        "often");
    for (const std::string name : {"PartType1/Coordinates", "PartType1/Velocities"}) {
        EXPECT_EQ(hdf5Dataset("rare/snapshot_0001.hdf5", name),
                  hdf5Dataset("often/snapshot_0009.hdf5", name));
    }
}

TEST_P(Runs, TheResolvedConfigRepeatsARunBitForBit) {
    run("-f disc.a.bin --t-end 0.1 --dt 0.013 --mesh 20,24,16 --assignment tsc --threads 1 "
        "--set output.times=0.05 -o first");
    mustRun("-c first/config.yaml --threads 3 -o second");
    for (const std::string& name : filesIn("first")) {
        if (name == "timings.csv" || name == "config.yaml") continue;
        EXPECT_TRUE(contentsOf("first/" + name) == contentsOf("second/" + name)) << name;
    }
}

TEST_P(Runs, KeepEnergyWhereTheMeshResolvesTheSystem) {
    writeSnapshot("clump.a.bin", snapshotOf(clumpyBodies(20'000, 1, 0.3)));
    run("-f clump.a.bin --mesh 48 --gradient-order 4 --assignment tsc --t-end 1 "
        "--snapshot-every none -o out");
    const auto kinetic = csvColumn("out/diagnostics.csv", "kinetic");
    const auto total = csvColumn("out/diagnostics.csv", "total");
    // The mesh's force is the gradient of its potential only to order (h / size)^2, about 1% of
    // what changes hands here. A wrong factor in either energy would be 50% or more.
    const double exchanged = kinetic.back() - kinetic.front();
    EXPECT_GT(exchanged, 0.02);
    EXPECT_LT(std::abs(total.back() - total.front()), 0.02 * exchanged);
}

TEST_P(Runs, TimingsArePrintedAndLoggedForEveryStep) {
    EXPECT_THAT(run("-f disc.a.bin --steps 2 --kernel pm3 --timings -o out"),
                AllOf(HasSubstr("step 1:  Fx"), HasSubstr("step 2:  Fx"), HasSubstr("Vz")));
    EXPECT_THAT(csvColumn("out/timings.csv", "step"), ElementsAre(1, 2));
}

TEST_P(Runs, AStateThatOverflowsStopsTheRunAndNamesTheStep) {
    writeSnapshot("wild.a.bin", snapshotOf({{1e30, {1, 1, 1}}, {1e30, {2, 1, 1}}}));
    const Outcome outcome =
        pmsim("-f wild.a.bin --dt 1e20 --steps 5 -o out --device " + GetParam());
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("step 1"));
    EXPECT_TRUE(std::filesystem::exists("out/snapshot_0000.hdf5"));
    EXPECT_FALSE(std::filesystem::exists("out/snapshot_0001.hdf5"));
}

TEST_P(Runs, EveryExampleConfigWorks) {
    linkExamples();
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(PMSIM_SOURCE_DIR "/config")) {
        const std::string name = entry.path().stem();
        const std::string text = contentsOf(entry.path());
        std::string smaller =
            text.find("\nmodel:") == std::string::npos ? "-f disc.a.bin" : "-n 12^3";
        if (text.find("\nmodel:") != std::string::npos && text.find("mesh:") != std::string::npos)
            smaller += " --mesh 16";
        const std::string output =
            run(fmt::format("-c config/{0}.yaml {1} --steps 2 -o {0}", name, smaller));
        EXPECT_THAT(output,
                    HasSubstr(name.starts_with("pm") ? "kernel     " + name + "," : " steps to "));
        ++count;
    }
    EXPECT_GE(count, 8);
}

TEST_P(Runs, CompareListsEveryKernelAndTheyAgree) {
    const std::string output =
        mustRun("compare -f disc.a.bin --steps 2 --csv table.csv --device " + GetParam());
    for (const auto& [name, kernel] : pmKernelNames) {
        EXPECT_THAT(output, HasSubstr(fmt::format("\n{} ", name)));
    }
    EXPECT_THAT(
        contentsOf("table.csv"),
        testing::StartsWith("kernel,Fx,Fy,Fz,Vx,Vy,Vz,total,transfers,step,speed-up,max dv\n"));
    EXPECT_EQ(csvColumn("table.csv", "max dv"), std::vector(7, 0.0));
    EXPECT_EQ(csvColumn("table.csv", "speed-up").front(), 1);
}

PMSIM_ON_EACH_DEVICE(Runs);

}  // namespace
}  // namespace pmsim::test
