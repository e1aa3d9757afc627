// A run that is stopped, killed or starved of disk loses nothing, and goes on to the same bits.
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>
#include <random>
#include <thread>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/child.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class Resume : public CommandsOnEachDevice {
protected:
    Resume() {
        mustRun("ic exp-disc -n 3000 -o disc.a.bin");
        mustRun("ic plummer -n 300 -o sphere.hdf5");
    }

    static fs::path newestSnapshot(const fs::path& folder) {
        fs::path newest;
        for (const std::string& name : filesIn(folder))
            newest = name.ends_with(".hdf5") ? folder / name : newest;
        return newest;
    }

    static bool endAlike(const fs::path& a, const fs::path& b) {
        const Snapshot first = readParticleFile(newestSnapshot(a)).snapshot;
        const Snapshot second = readParticleFile(newestSnapshot(b)).snapshot;
        return first.time == second.time && sameState(first, second);
    }

    /// All but the files that record times on the clock or the thread count.
    static void expectSameFiles(const fs::path& actual, const fs::path& expected) {
        ASSERT_EQ(filesIn(actual), filesIn(expected));
        for (const std::string& name : filesIn(expected)) {
            if (name == "timings.csv" || name == "config.yaml" || name == "diagnostics.csv")
                continue;
            EXPECT_TRUE(contentsOf(actual / name) == contentsOf(expected / name)) << name;
        }
        EXPECT_EQ(csvColumn(actual / "diagnostics.csv", "step"),
                  csvColumn(expected / "diagnostics.csv", "step"));
        EXPECT_EQ(csvColumn(actual / "timings.csv", "step"),
                  csvColumn(expected / "timings.csv", "step"));
    }

    /// Mesh and direct, each with fixed and automatic steps.
    const std::array<std::string, 5> kinds_{
        "-f disc.a.bin", "-f disc.a.bin --dt auto --assignment tsc", "-f sphere.hdf5 --dt 0.02",
        "-f sphere.hdf5", "-f sphere.hdf5 --softening 0 --dt-factor 20"};
};

TEST_P(Resume, TenStepsAndTenMoreAreTwenty) {
    for (const std::string& kind : kinds_) {
        run(kind + " --steps 20 -o whole --overwrite");
        run(kind + " --steps 10 -o parts --overwrite");
        EXPECT_THAT(mustRun("--resume parts --steps 20"), HasSubstr("at step 10"));
        EXPECT_TRUE(endAlike("parts", "whole")) << kind;
    }
}

TEST_P(Resume, StartingOnAnOutputTimeRepeatsNoSnapshotAndNoRow) {
    run("-f disc.a.bin --t-end 0.1 --snapshot-every 0.05 --diagnostics-every 5 -o out");
    mustRun("--resume out --t-end 0.2");
    EXPECT_THAT(csvColumn("out/diagnostics.csv", "step"), ElementsAre(0, 5, 10, 15, 20));
    EXPECT_EQ(newestSnapshot("out"), "out/snapshot_0004.hdf5");
    EXPECT_THAT(contentsOf("out/run.xmf2"),
                AllOf(HasSubstr("snapshot_0000"), HasSubstr("snapshot_0004")));

    const auto before = filesIn("out");
    mustRun("--resume out");
    EXPECT_EQ(filesIn("out"), before);
    EXPECT_EQ(csvColumn("out/diagnostics.csv", "step").size(), 5);
}

TEST_P(Resume, TheConfigOfAnExtendedRunRepeatsAllOfIt) {
    run("-f sphere.hdf5 --t-end 0.33 -o out");
    mustRun("--resume out --t-end 0.7");
    mustRun("-c out/config.yaml -o again");
    EXPECT_TRUE(endAlike("again", "out"));
}

TEST_P(Resume, PassesOverSnapshotsThatAreCutShortOrCorruptAndKeepsThem) {
    run("-f disc.a.bin --steps 20 -o whole");
    fs::copy("whole", "out");
    fs::resize_file("out/snapshot_0005.hdf5", fs::file_size("out/snapshot_0005.hdf5") / 2);
    std::string bytes = contentsOf("out/snapshot_0004.hdf5");
    bytes[bytes.size() / 2] ^= 1;
    writeFile("out/snapshot_0004.hdf5", bytes);
    writeFile("out/snapshot_0006.hdf5.partial", "half");

    EXPECT_THAT(mustRun("--resume out"),
                AllOf(HasSubstr("snapshot_0005.hdf5 is not whole"), HasSubstr("checksum"),
                      HasSubstr("Resuming from snapshot_0003.hdf5")));
    EXPECT_TRUE(fs::remove("out/snapshot_0004.hdf5.damaged") &&
                fs::remove("out/snapshot_0005.hdf5.damaged"));
    expectSameFiles("out", "whole");
}

TEST_P(Resume, ARunWithoutSnapshotsDoesNotStartAgainFromAnotherInput) {
    run("-f disc.a.bin --steps 2 --snapshot-every none -o out");
    fs::last_write_time("disc.a.bin",
                        fs::last_write_time("out/config.yaml") + std::chrono::seconds(1));
    expectRefusal("--resume out --steps 4", {"disc.a.bin has changed"});
}

TEST_P(Resume, ASnapshotThatIsOnlyLockedIsNotSetAside) {
    run("-f disc.a.bin --steps 2 -o out");
    const std::unique_ptr<std::FILE, FileCloser> editor(
        std::fopen("out/snapshot_0002.hdf5", "r+e"));
    ASSERT_EQ(flock(fileno(editor.get()), LOCK_EX), 0);
    expectRefusal("--resume out --steps 4", {"snapshot_0002.hdf5", "open for writing"});
    EXPECT_TRUE(fs::exists("out/snapshot_0002.hdf5"));
}

TEST_P(Resume, AnotherKernelOrDeviceGoesOnWithTheSameRun) {
    for (const auto& [kind, change] :
         {std::pair{"-f disc.a.bin", "--kernel pm3 --block-size 64"},
          {"-f disc.a.bin", "--device cpu"},
          {"-f sphere.hdf5 --dt 0.02", "--device cpu"},
          {"-f sphere.hdf5 --dt 0.02", "--device cpu --kernel scalar"}}) {
        SCOPED_TRACE(change);
        run(fmt::format("{} --steps 20 -o whole --overwrite", kind));
        run(fmt::format("{} --steps 10 -o parts --overwrite", kind));
        mustRun(fmt::format("--resume parts --steps 20 {}", change));
        // Only the rounding of ten steps differs. One step moves the velocities by over 1e-3.
        EXPECT_LT(relativeError(hdf5Dataset(newestSnapshot("parts"), "PartType1/Velocities"),
                                hdf5Dataset(newestSnapshot("whole"), "PartType1/Velocities")),
                  1e-5);
    }
}

TEST_P(Resume, ASignalFinishesTheStepSavesAndExits) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1}) {
        fs::remove_all("out");
        const Child child(on("-f disc.a.bin --steps 1e9 --snapshot-every none -o out"));
        child.waitForFile("out/timings.csv");
        EXPECT_EQ(child.stopWith(signal), 128 + signal);

        const auto steps =
            static_cast<int>(hdf5Attribute("out/snapshot_0000.hdf5", "pmsim", "Step")) + 3;
        mustRun(fmt::format("--resume out --steps {} --snapshot-every 1e6", steps));
        run(fmt::format("-f disc.a.bin --steps {} -o whole --overwrite", steps));
        EXPECT_TRUE(endAlike("out", "whole"));
    }
}

TEST_P(Resume, AWallLimitSavesAndExitsAndEachJobMakesProgress) {
    for (const std::string& kind : kinds_) {
        run(kind + " --t-end 0.3 -o whole --overwrite");
        Outcome outcome = pmsim(on(kind + " --t-end 0.3 --wall-limit 1e-9s -o parts --overwrite"));
        EXPECT_EQ(outcome.status, 128 + SIGALRM) << kind;
        EXPECT_THAT(outcome.output, HasSubstr("pmsim --resume parts"));
        for (int job = 0; job < 1000 && outcome.status != 0; ++job)
            outcome = pmsim("--resume parts");
        expectSameFiles("parts", "whole");
    }
}

TEST_P(Resume, FiftyRunsKilledAtRandomMomentsEndAsIfTheyHadNotBeen) {
    const auto flagsOf = [&](std::size_t kind, const std::string& folder) {
        return on(fmt::format("{} --steps 40 --diagnostics-every 3 -o {}", kinds_[kind], folder));
    };
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
        mustRun(flagsOf(kind, fmt::format("whole{}", kind)));

    std::mt19937 engine(1);
    int killed = 0;
    for (std::size_t trial = 0; trial < 500 && killed < 50; ++trial) {
        SCOPED_TRACE(trial);
        const std::size_t kind = trial % kinds_.size();
        fs::remove_all("out");
        const Child child(flagsOf(kind, "out"));
        // Some moment after one of the run's files appears, however fast the machine is.
        const int snapshot = std::uniform_int_distribution(-1, 4)(engine);
        child.waitForFile(snapshot < 0 ? "out/config.yaml"
                                       : fmt::format("out/snapshot_{:04}.hdf5", snapshot));
        std::this_thread::sleep_for(
            std::chrono::microseconds(std::uniform_int_distribution(0, 8000)(engine)));
        killed += child.stopWith(SIGKILL) == -SIGKILL ? 1 : 0;

        EXPECT_THAT(mustRun("--resume out"), Not(HasSubstr("not whole")));
        expectSameFiles("out", fmt::format("whole{}", kind));
    }
    EXPECT_EQ(killed, 50);
}

TEST_P(Resume, AFullDiskFailsTheRunAndLeavesNoPartialFile) {
    run("-f disc.a.bin --steps 20 --snapshot-every 0.05 -o whole");
    run("-f disc.a.bin --steps 10 --snapshot-every 0.05 -o out");

    // A limit on file sizes makes writes fail as a full disk does.
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight{fs::file_size("out/snapshot_0002.hdf5") * 3 / 4, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
    const Outcome outcome = pmsim("--resume out --steps 20");
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
    ASSERT_NE(std::signal(SIGXFSZ, handler), SIG_ERR);

    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors,
                AllOf(HasSubstr("snapshot_0003.hdf5"), HasSubstr("File too large")));
    EXPECT_THAT(filesIn("out"),
                AllOf(Each(Not(EndsWith(".partial"))), Not(Contains("snapshot_0003.hdf5"))));
    mustRun("--resume out");
    EXPECT_TRUE(endAlike("out", "whole"));
}

TEST_P(Resume, RefusesWhatWouldNotBeTheSameRun) {
    run("-f disc.a.bin --steps 10 -o out");
    const std::string config = contentsOf("out/config.yaml");
    expectRefusal("--resume out --mesh 64", {"gravity.mesh", "-f"});
    expectRefusal("--resume out --t-end 0.05", {"already at step 10"});
    expectRefusal("--resume absent", {"absent", "not the folder of a pmsim run"});
    expectRefusal("-f out/snapshot_0005.hdf5 --steps 1 -o out --overwrite", {"holds the input"});
    EXPECT_EQ(contentsOf("out/config.yaml"), config);
}

PMSIM_ON_EACH_DEVICE(Resume);

}  // namespace
}  // namespace pmsim::test
