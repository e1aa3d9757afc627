// Bad input gets one message and exit status 2, and nothing is written or lost.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "cuda/gpu.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "run/run_folder.hpp"
#include "settings/setting_table.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

using testing::Contains;
using testing::Not;

class BadInput : public testing::Test {
protected:
    BadInput() { writeSnapshot("good.a.bin", snapshotOf(clumpyBodies(10, 1))); }

private:
    Workspace workspace_;
};

TEST_F(BadInput, FilesThatAreMissingOrBroken) {
    const std::string good = contentsOf("good.a.bin");
    writeFile("empty.a.bin", "");
    writeFile("stub.a.bin", good.substr(0, 2));
    writeFile("short.a.bin", good.substr(0, 100));
    writeFile("miscounted.a.bin", "\x09" + good.substr(1));
    writeFile("boastful.a.bin", "\xff\xff\xff\x7f" + good.substr(4));
    writeFile("negative.a.bin", "\xff\xff\xff\xff" + good.substr(4));

    expectRefusal("", {"-f FILE"});
    expectRefusal("-f absent.a.bin", {"absent.a.bin", "No such file"});
    expectRefusal("-f .", {"directory"});
    expectRefusal("-f empty.a.bin", {"empty.a.bin", "empty"});
    expectRefusal("-f stub.a.bin", {"stub.a.bin", "cut short"});
    expectRefusal("-f short.a.bin", {"short.a.bin", "284 bytes", "100"});
    expectRefusal("-f miscounted.a.bin", {"9 particles"});
    expectRefusal("-f boastful.a.bin", {"2147483647 particles"});
    expectRefusal("-f negative.a.bin", {"-1 particles"});
}

TEST_F(BadInput, ParticlesThatAreNotPhysical) {
    const Body sound{1, {1, 1, 1}};
    writeSnapshot("nan.a.bin", snapshotOf({sound, {1, {1, NAN, 1}}, sound}));
    writeSnapshot("inf.a.bin", snapshotOf({sound, sound, {1, {1, 1, 1}, {0, 0, INFINITY}}}));
    writeSnapshot("mass.a.bin", snapshotOf({{-1, {1, 1, 1}}, sound}));
    expectRefusal("-f nan.a.bin", {"nan.a.bin", "particle 2 of 3", "position"});
    expectRefusal("-f inf.a.bin", {"particle 3 of 3", "velocity"});
    expectRefusal("-f mass.a.bin", {"particle 1 of 2", "negative mass"});
}

TEST_F(BadInput, SettingsThatCannotBe) {
    writeFile("typo.yaml", "input: good.a.bin\ngravity:\n  kernal: pm2\n");
    expectRefusal("-c typo.yaml", {"typo.yaml, line 3", "gravity.kernel"});
    expectRefusal("-c absent.yaml", {"absent.yaml"});
    expectRefusal("-f good.a.bin --kernel pm9", {"--kernel", "pm9", "pm3bis"});
    expectRefusal("-f good.a.bin --set gravity.mash=8", {"gravity.mesh"});
    expectRefusal("-f good.a.bin --set mesh", {"KEY=VALUE"});
    expectRefusal("-f good.a.bin --frobnicate", {"--frobnicate", "--help"});
    expectRefusal("-f good.a.bin --t-end=-1", {"time.end"});
    expectRefusal("-f good.a.bin --dt 1e-20", {"time.dt"});
    expectRefusal("-f good.a.bin --t-end 1 --steps 5", {"--t-end", "--steps"});
    expectRefusal("-f good.a.bin --set output.times=9", {"output.times", "7.5"});
    expectRefusal("--mesh 8 compare -f good.a.bin", {"compare", "first"});
}

TEST_F(BadInput, AStartThatCannotBeComputedSparesTheRunItWouldOverwrite) {
    mustRun("-f good.a.bin --steps 1 -o out");
    const auto before = filesIn("out");
    const Outcome outcome = pmsim("-f good.a.bin --box 1e-20 -o out --overwrite");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, testing::HasSubstr("not a finite number"));
    EXPECT_EQ(filesIn("out"), before);
}

TEST_F(BadInput, AMeshTooLargeForMemory) {
    expectRefusal("-f good.a.bin --mesh 16384", {"16384 x 16384 x 16384", "TiB", "Use --mesh"});
}

TEST_F(BadInput, AGpuThatIsNotThere) {
    expectRefusal("-f good.a.bin --device gpu:999", {"GPU"});
    if (listGpus().gpus.empty()) expectRefusal("-f good.a.bin --device gpu", {"--device cpu"});
}

TEST_F(BadInput, InitialConditionsThatCannotBeMade) {
    expectRefusal("ic exp-disk -n 10 -o new.a.bin", {"exp-disc"});
    expectRefusal("ic exp-disc -n 0 -o new.a.bin", {"-n"});
    expectRefusal("ic exp-disc -n 10 -o new.doc", {".a.bin"});
    expectRefusal("ic exp-disc -n 10 -o absent/new.a.bin", {"folder"});
    expectRefusal("ic exp-disc -n 10 -o good.a.bin", {"--overwrite"});
}

TEST_F(BadInput, AFolderWithARunIsKeptUnlessOverwriteIsGiven) {
    mustRun("-f good.a.bin --steps 5 -o out");
    writeFile("out/notes.txt", "mine");
    const auto before = filesIn("out");
    expectRefusal("-f good.a.bin --steps 0 -o out", {"out", "--overwrite"});
    expectRefusal("-f absent.a.bin -o out --overwrite", {"absent.a.bin"});
    EXPECT_EQ(filesIn("out"), before);

    mustRun("-f good.a.bin --steps 0 -o out --overwrite");
    EXPECT_THAT(filesIn("out"), Not(Contains("snapshot_0001.hdf5")));
    EXPECT_EQ(contentsOf("out/notes.txt"), "mine");
}

TEST_F(BadInput, OverwriteSparesTheUsersOwnFilesOfTheSameName) {
    writeFile("config.yaml", "input: good.a.bin\n");
    expectRefusal("-c config.yaml -o . --overwrite", {"config.yaml"});
    EXPECT_EQ(contentsOf("config.yaml"), "input: good.a.bin\n");
}

TEST_F(BadInput, AFolderThatAnotherRunIsWritingTo) {
    Settings settings;
    settings.output.directory = "busy";
    const RunFolder folder = RunFolder::create(settings, {}, false, {});
    expectRefusal("-f good.a.bin -o busy --overwrite", {"another run"});
}

}  // namespace
}  // namespace pmsim::test
