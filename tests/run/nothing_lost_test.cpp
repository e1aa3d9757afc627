// No command loses a file or a row, or calls a failure a success.
#include <sys/file.h>
#include <sys/syscall.h>

#include <atomic>
#include <regex>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/child.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace {
std::atomic<int> lockError = 0;
}

/// Takes the C library's place, for HDF5 too, to act as a file system without locks.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): theirs are reserved.
extern "C" int flock(int file, int operation) noexcept {
    if (lockError == 0) return static_cast<int>(syscall(SYS_flock, file, operation));
    errno = lockError;
    return -1;
}

namespace pmsim::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class NothingLost : public testing::Test {
protected:
    NothingLost() { mustRun("ic plummer -n 50 -o in.hdf5"); }

    static std::string run(const std::string& flags) { return mustRun(flags + " --device cpu"); }

private:
    Workspace workspace_;
};

TEST_F(NothingLost, NoCommandWritesOverWhatItReadsByAnyName) {
    const std::string original = contentsOf("in.hdf5");
    fs::create_symlink("in.hdf5", "link.png");
    fs::create_hard_link("in.hdf5", "twin.hdf5");
    writeFile("model.yaml", "units: nbody\ngalaxies:\n  - file: in.hdf5\n");
    writeFile("run.yaml", "input: in.hdf5\n");
    for (const std::string command :
         {"analyze in.hdf5 -o in.hdf5", "analyze link.png -o ./in.hdf5",
          "check -f in.hdf5 --csv in.hdf5", "check -c run.yaml --csv run.yaml",
          "compare --model model.yaml --csv model.yaml", "convert in.hdf5 twin.hdf5",
          "ic model.yaml -o in.hdf5", "render link.png"}) {
        expectRefusal(command + " --overwrite", {"is an input of this command"});
    }
    EXPECT_TRUE(contentsOf("in.hdf5") == original);

    fs::copy_file("in.hdf5", "out.hdf5.partial");
    mustRun("convert out.hdf5.partial out.hdf5");
    EXPECT_TRUE(contentsOf("out.hdf5.partial") == original);
    EXPECT_EQ(readParticleFile("out.hdf5").snapshot.size(), 50);
}

TEST_F(NothingLost, ARunDoesNotClearAwayWhatItReads) {
    run("-f in.hdf5 --steps 1 -o out");
    const auto before = filesIn("out");
    writeFile("model.yaml", "units: nbody\ngalaxies:\n  - file: out/snapshot_0001.hdf5\n");
    expectRefusal("--model model.yaml -o out --overwrite", {"holds the input snapshot_0001.hdf5"});
    expectRefusal("-c out/config.yaml --overwrite", {"holds the input config.yaml"});
    EXPECT_EQ(filesIn("out"), before);
}

TEST_F(NothingLost, OutputThatCannotBeWrittenIsAFailure) {
    for (const std::string command : {"analyze in.hdf5", "info in.hdf5", "settings", "--version"})
        EXPECT_EQ(Child(command, "/dev/full").wait(), 1) << command;
}

TEST_F(NothingLost, AResumeKeepsTheRowsOfALogThatWasSavedAgain) {
    const std::string flags = "-f in.hdf5 --dt 0.1 --snapshot-every 0.2 --diagnostics-every 1 ";
    run(flags + "--steps 6 -o whole");
    using Edits = std::vector<std::pair<std::string, std::string>>;
    for (const Edits& edits : std::vector<Edits>{{{",", ";"}},
                                                 {{",", ";"}, {"\\.", ","}, {"\n", "\r\n"}},
                                                 {{",", "\t"},
                                                  {"^step",
                                                   "\xEF\xBB\xBF"
                                                   "STEP"}},
                                                 {{"^step", "My run\n\nstep"}}}) {
        const auto saved = [&](const fs::path& folder) {
            std::string text = contentsOf(folder / "diagnostics.csv");
            for (const auto& [pattern, by] : edits)
                text = std::regex_replace(text, std::regex(pattern), by);
            return text;
        };
        run(flags + "--steps 4 -o out --overwrite");
        fs::remove("out/snapshot_0002.hdf5");
        writeFile("out/diagnostics.csv", saved("out"));
        mustRun("--resume out --steps 6");
        EXPECT_EQ(contentsOf("out/diagnostics.csv"), saved("whole"));
    }

    writeFile("out/diagnostics.csv", "total,step\n99,0");
    mustRun("--resume out --steps 7");
    EXPECT_THAT(contentsOf("out/diagnostics.csv"),
                testing::StartsWith("total,step\n99,0\nstep,time,"));
}

TEST_F(NothingLost, OurOwnTableIsRefusedWhereverItIsCut) {
    mustRun("convert in.hdf5 whole.txt");
    const std::string whole = contentsOf("whole.txt");
    writeFile("cut.txt", whole.substr(0, whole.find('\n', whole.size() / 2) + 1));
    expectRefusal("info cut.txt", {"50 particles", "cut short"});
    writeFile("cut.txt", whole.substr(0, whole.size() - 3));
    expectRefusal("info cut.txt", {"cut short"});
}

TEST_F(NothingLost, UnderNohupAHangUpChangesNothing) {
    const Child child("-f in.hdf5 --steps 1e9 --device cpu -o out", "/dev/null", SIGHUP);
    child.waitForFile("out/timings.csv");
    child.send(SIGHUP);
    EXPECT_EQ(child.stopWith(SIGTERM), 128 + SIGTERM);
}

TEST_F(NothingLost, WithoutSnapshotsTheDensityGridsAreWrittenAlone) {
    const std::string flags =
        "--model cosmological -n 8^3 --box 50 --steps 4 --redshifts 1 --fields density";
    run(flags + " -o with");
    run(flags + " --snapshot-every none -o alone");
    EXPECT_THAT(filesIn("alone"),
                AllOf(Contains("grid_0002.xmf2"), Not(Contains(HasSubstr("snapshot")))));
    for (const std::string number : {"0000.hdf5", "0001.hdf5", "0002.hdf5"}) {
        EXPECT_EQ(hdf5Dataset("alone/grid_" + number, "Mesh/Density"),
                  hdf5Dataset("with/snapshot_" + number, "Mesh/Density"));
        EXPECT_EQ(hdf5Attribute("alone/grid_" + number, "Header", "Time"),
                  hdf5Attribute("with/snapshot_" + number, "Header", "Time"));
    }
    const std::string last = contentsOf("alone/grid_0002.hdf5");
    mustRun("--resume alone --z-end=-0.2");
    EXPECT_TRUE(contentsOf("alone/grid_0002.hdf5") == last);
    EXPECT_THAT(filesIn("alone"), Contains("grid_0003.hdf5"));
    EXPECT_THAT(run("-f in.hdf5 --steps 1 --snapshot-every none --fields potential"),
                HasSubstr("this run writes none"));
}

TEST_F(NothingLost, AnEndedRunGoesOnForStepsAndItsConfigRepeatsThat) {
    run("-f in.hdf5 --softening 0.1 --t-end 0.33 -o out");
    mustRun("--resume out --steps 400");
    mustRun("-c out/config.yaml -o again");
    EXPECT_EQ(csvColumn("out/diagnostics.csv", "step").back(), 400);
    EXPECT_EQ(csvColumn("again/diagnostics.csv", "time").back(),
              csvColumn("out/diagnostics.csv", "time").back());
}

TEST_F(NothingLost, ARunOfNoStepsGoesOnAsIfItHadBeenStartedSo) {
    for (const auto& [start, end] :
         {std::pair{"--model cosmological -n 8^3 --box 50"s, " --z-end 0"s},
          std::pair{"-f in.hdf5 --dt 0.1"s, " --t-end 10"s}}) {
        run(start + end + " -o whole --overwrite");
        run(start + " --steps 0 -o out --overwrite");
        mustRun("--resume out" + end);
        EXPECT_EQ(filesIn("out"), filesIn("whole"));
        EXPECT_TRUE(sameState(readParticleFile("out/snapshot_0005.hdf5").snapshot,
                              readParticleFile("whole/snapshot_0005.hdf5").snapshot));
    }
}

TEST_F(NothingLost, AFormerFinalRedshiftStaysAStepBoundary) {
    run("--model cosmological -n 8^3 --box 50 --dt 0.1 --z-end 1 --redshifts 0 -o out");
    mustRun("--resume out --z-end 0");
    mustRun("-c out/config.yaml -o again");
    EXPECT_TRUE(sameState(readParticleFile("out/snapshot_0002.hdf5").snapshot,
                          readParticleFile("again/snapshot_0002.hdf5").snapshot));
}

TEST_F(NothingLost, ListedRedshiftsAddToTheSteps) {
    EXPECT_THAT(run("--model cosmological -n 8^3 --box 50 --steps 5 --redshifts 2,1"),
                HasSubstr("7 steps to z = 0"));
}

TEST_F(NothingLost, AStopLeavesNoSnapshotInARunWithoutThem) {
    const std::string flags = "-f in.hdf5 --steps 5 --snapshot-every none --device cpu -o ";
    mustRun(flags + "whole");
    EXPECT_EQ(pmsim(flags + "out --wall-limit 1e-9s").status, 128 + SIGALRM);
    mustRun("--resume out --wall-limit none");
    EXPECT_EQ(filesIn("out"), filesIn("whole"));
}

TEST_F(NothingLost, AConfigRepeatsARunWhoseInputHasAnyName) {
    for (const std::string name : {"gal\xE1xia.hdf5", "gal\xC3\xA1xia\"#\\.hdf5"}) {
        fs::copy_file("in.hdf5", name);
        run("-f " + name + " --steps 1 -o out --overwrite");
        mustRun("-c out/config.yaml -o again --overwrite");
        EXPECT_TRUE(contentsOf("again/snapshot_0001.hdf5") == contentsOf("out/snapshot_0001.hdf5"));
    }
}

TEST_F(NothingLost, AFileSystemWithoutLocksWillDo) {
    for (const int error : {ENOLCK, 524}) {
        lockError = error;
        const Outcome first = pmsim("-f in.hdf5 --steps 1 --device cpu -o out --overwrite");
        const Outcome second = pmsim("--resume out --steps 2");
        lockError = 0;
        EXPECT_EQ(first.errors + second.errors, "");
        EXPECT_THAT(second.output, HasSubstr("Resuming from snapshot_0001"));
    }
}

}  // namespace
}  // namespace pmsim::test
