// Runs under mpiexec, against the same runs in one process.
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Runs the program in a shell, after the words of `prefix`. The variables let Open MPI run as root
/// and on few cores, and start quickly.
Outcome startWith(const std::string& prefix, const std::string& commandLine) {
    const std::string command = fmt::format(
        "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
        "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 "
        "OMPI_MCA_hwloc_base_binding_policy=none "
        "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0 "
        "ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive "
        "timeout 120 {} '{}' {} >.output 2>.errors",
        prefix, PMSIM_PROGRAM, commandLine);
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the words are our own.
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), contentsOf(".output"), contentsOf(".errors")};
}

class OnRanks : public CommandsOnEachDevice {
protected:
    void SetUp() override {
        CommandsOnEachDevice::SetUp();
        if (!fs::exists(PMSIM_MPIEXEC)) GTEST_SKIP() << "This build has no MPI";
    }

    static Outcome launch(int ranks, const std::string& commandLine) {
        return startWith(fmt::format("'{}' -n {}", PMSIM_MPIEXEC, ranks), commandLine);
    }

    static std::string runOn(int ranks, const std::string& commandLine) {
        const Outcome outcome = launch(ranks, on(commandLine));
        if (outcome.status != 0) throw std::runtime_error(commandLine + ": " + outcome.errors);
        return outcome.output;
    }

    /// Makes the folder `one` without MPI, and `many` with it.
    static void runBoth(int ranks, const std::string& commandLine) {
        run(commandLine + " -o one --overwrite");
        runOn(ranks, commandLine + " -o many --overwrite");
        EXPECT_EQ(filesIn("many"), filesIn("one"));
    }

    /// Mass is summed exactly, and FFTW treats each plane alike, so a CPU's mesh gives the same
    /// bits. cuFFT may pick other kernels for a smaller batch, and so round otherwise.
    static double meshRounding() { return GetParam() == std::string("cpu") ? 0 : 2e-5; }

    static void expectSameData(const std::string& file, const std::vector<std::string>& datasets,
                               double tolerance) {
        for (const std::string& name : datasets) {
            const auto expected = hdf5Dataset("one/" + file, name);
            const auto actual = hdf5Dataset("many/" + file, name);
            ASSERT_FALSE(expected.empty()) << name;
            ASSERT_EQ(actual.size(), expected.size()) << name;
            EXPECT_LE(relativeError(actual, expected), tolerance) << name;
        }
    }

    static void expectSameParticles(const std::string& file, double tolerance) {
        const Snapshot expected = readParticleFile("one/" + file).snapshot;
        ASSERT_EQ(readParticleFile("many/" + file).snapshot.countByType, expected.countByType);
        for (int type = 0; type < particleTypeCount; ++type) {
            if (expected.countByType[type] == 0) continue;
            const auto in = [&](const char* name) {
                return fmt::format("PartType{}/{}", type, name);
            };
            expectSameData(file, {in("Coordinates"), in("Velocities")}, tolerance);
            expectSameData(file, {in("Masses"), in("ParticleIDs")}, 0);
        }
    }

    /// Sums of doubles in another order differ far less than the floor of this tolerance.
    static void expectSameColumns(const std::string& file, const std::vector<std::string>& names,
                                  double tolerance) {
        for (const std::string& name : names) {
            const auto expected = csvColumn("one/" + file, name);
            const auto actual = csvColumn("many/" + file, name);
            ASSERT_FALSE(expected.empty()) << name;
            ASSERT_EQ(actual.size(), expected.size()) << name;
            EXPECT_LE(relativeError(actual, expected), tolerance + 1e-9) << name;
        }
    }

    static void expectFailure(int ranks, const std::string& commandLine, int status,
                              const std::string& phrase) {
        const Outcome outcome = launch(ranks, commandLine);
        EXPECT_EQ(outcome.status, status) << commandLine;
        EXPECT_THAT(outcome.errors, HasSubstr(phrase));
        EXPECT_EQ(outcome.errors.find("pmsim: "), outcome.errors.rfind("pmsim: "))
            << outcome.errors;
    }
};

TEST_P(OnRanks, APeriodicRunIsTheSerialOne) {
    // Unequal masses, some of which cross several slabs in a step.
    writeSnapshot("slow.hdf5", snapshotOf(clumpyBodies(3001, 1, 3)));
    writeSnapshot("fast.hdf5", snapshotOf(clumpyBodies(3001, 2, 100)));
    for (const auto& [ranks, flags] :
         {std::pair(1, "-f slow.hdf5 --mesh 16"),
          {2, "-f slow.hdf5 --mesh 128,12,128 --assignment ngp"},
          {3, "-f slow.hdf5 --mesh 50,21,18 --assignment tsc --gradient-order 4"},
          {4, "-f fast.hdf5 --mesh 34,16,16"},
          {4, "-f fast.hdf5 --mesh 5,8,8 --assignment tsc --gradient-order 4"}}) {
        SCOPED_TRACE(flags);
        runBoth(ranks, fmt::format("{} --dt 0.01 --steps 12 --snapshot-every 0.12 --fields "
                                   "acceleration,potential,density",
                                   flags));
        expectSameData("snapshot_0000.hdf5", {"PartType1/Acceleration", "PartType1/Potential"},
                       meshRounding());
        expectSameParticles("snapshot_0001.hdf5", meshRounding());
        expectSameData("snapshot_0000.hdf5", {"Mesh/Density"}, 0);
        expectSameColumns("diagnostics.csv", {"kinetic", "potential", "lz"}, meshRounding());
        EXPECT_TRUE(contentsOf("many/density_0000.png") == contentsOf("one/density_0000.png"));
    }
}

TEST_P(OnRanks, LargeMessagesAreCopiedByThreadsToTheSameEffect) {
    const std::string command =
        "--model exp-disc -n 5000 --mesh 16,256,256 --steps 1 --fields acceleration";
    run(command + " -o one");
    runOn(2, command + " -o many --threads 3");
    expectSameData("snapshot_0001.hdf5", {"PartType2/Acceleration"}, meshRounding());
}

TEST_P(OnRanks, AnIsolatedRunIsTheSerialOneThoughItsOuterSlabsAreEmpty) {
    writeFile("run.yaml", R"(model: model.yaml
external: {type: plummer, mass: 0.1, scale_radius: 1}
gravity: {levels: 1, mesh: 30, box: 40}
time: {steps: 10}
output: {fields: [acceleration]}
)");
    writeFile("model.yaml", R"(units: nbody
galaxies:
  - {builtin: plummer, particles: 700, position: [1, 0, 0], velocity: [9, 0, 0]}
  - disc: {particles: 901, mass: 1, scale_length: 1, scale_height: 0.2, toomre_q: 1.5}
    halo: {profile: hernquist, particles: 500, mass: 3, scale_radius: 2}
    quiet_start: true
    velocity: [9, 0, 0]
)");
    for (const int ranks : {2, 3, 4}) {
        SCOPED_TRACE(ranks);
        runBoth(ranks, "-c run.yaml");
        // A model is recentred by a sum in another order, which may change a last bit.
        expectSameParticles("snapshot_0000.hdf5", 1e-7);
        expectSameData("snapshot_0000.hdf5", {"PartType1/Acceleration", "PartType2/Acceleration"},
                       2e-5);
        expectSameParticles("snapshot_0005.hdf5", 2e-5);
        expectSameColumns("diagnostics.csv",
                          {"time", "total", "r50", "a2", "outside", "force_error"}, 1e-3);
    }
}

TEST_P(OnRanks, ACosmologicalBoxIsTheSerialOneFromItsSeedToItsSpectrum) {
    const std::string model = "cosmological -n 14^3 --box 100 --seed 7";
    for (const int ranks : {2, 3, 4}) {
        SCOPED_TRACE(ranks);
        runBoth(ranks, fmt::format("--model {} --steps 6 --redshifts 0", model));
        expectSameParticles("snapshot_0000.hdf5", meshRounding());
        expectSameParticles("snapshot_0001.hdf5", 10 * meshRounding());
        expectSameColumns("power.csv", {"k", "modes", "power"}, 10 * meshRounding());
        expectSameColumns("diagnostics.csv", {"total", "layzer_irvine"},
                          100 * meshRounding() + 1e-5);
    }
    run(fmt::format("ic {} -o one/start.hdf5", model));
    runOn(3, fmt::format("ic {} -o many/start.hdf5", model));
    expectSameParticles("start.hdf5", meshRounding());
}

TEST_P(OnRanks, DirectSummationGoesRoundTheRing) {
    writeFile("three.txt", "1 1 0 0 0 0.4 0\n2 -1 0 0.1 0 -0.3 0\n0.5 0 2 0 0.3 0 0\n");
    writeFile("galaxy.yaml", R"(units: nbody
bulge: {profile: plummer, particles: 200, mass: 0.2, scale_radius: 0.3}
halo: {profile: plummer, particles: 300, mass: 0.8, scale_radius: 1}
)");
    // A sum of 1000 terms in another order rounds by about 1e-7, or 1e-16 in double precision.
    for (const auto& [ranks, flags, tolerance] :
         {std::tuple(2, "--model exp-disc -n 1001 --method direct --steps 5", 3e-6),
          {3, "--model plummer -n 1001 --precision double --softening 0 --steps 5", 1e-12},
          {3, "--model galaxy.yaml --softening halo=0.3,0.1 --softening-kernel spline --steps 5",
           3e-6},
          {4, "-f three.txt --steps 20", 1e-12}}) {
        SCOPED_TRACE(flags);
        runBoth(ranks, fmt::format("{} --fields potential", flags));
        expectSameParticles("snapshot_0005.hdf5", tolerance);
        expectSameColumns("diagnostics.csv", {"time", "potential"}, tolerance);
    }
}

TEST_P(OnRanks, EachFormatIsReadInShares) {
    std::string table = "type id mass x y z vx vy vz\n";
    for (int i = 0; const auto& [mass, p, v] : clumpyBodies(50, 3)) {
        table += fmt::format("{} {} {} {} {} {} {} {} {}\n", i * i % 5 % 3, 1000 - 7 * i, mass, p.x,
                             p.y, p.z, v.x, v.y, v.z);
        ++i;
    }
    writeFile("in.txt", table);
    for (const std::string file : {"in.txt", "in.gadget", "in.tipsy", "in.a.bin"}) {
        SCOPED_TRACE(file);
        if (file == "in.a.bin") {
            mustRun("ic exp-disc -n 50 -o in.a.bin");
        } else if (file != "in.txt") {
            mustRun("convert in.txt " + file);
        }
        runBoth(3, fmt::format("-f {} --units nbody --steps 0", file));
        expectSameParticles("snapshot_0000.hdf5", 0);
    }
}

TEST_P(OnRanks, ARerunAndAResumeGiveTheSameBytesAndOtherRankCountsCanGoOn) {
    for (const std::string flags :
         {"--model cosmological -n 12^3 --box 60 --steps 12 --redshifts 1,0",
          "--model plummer -n 2000 --levels 1 --mesh 24 --t-end 2 --snapshot-every 1"}) {
        SCOPED_TRACE(flags);
        runOn(4, flags + " -o one --overwrite");
        runOn(4, "-c one/config.yaml -o many --overwrite");
        const std::string last = contentsOf("one/snapshot_0002.hdf5");
        EXPECT_TRUE(contentsOf("many/snapshot_0002.hdf5") == last);

        // Only the rank that checks this dataset can know that it is damaged.
        std::string damaged = last;
        damaged[damaged.size() / 2] ^= 1;
        writeFile("many/snapshot_0002.hdf5", damaged);
        EXPECT_THAT(runOn(4, "--resume many"), HasSubstr("Resuming from snapshot_0001.hdf5"));
        EXPECT_TRUE(contentsOf("many/snapshot_0002.hdf5") == last);

        fs::remove("many/snapshot_0002.hdf5");
        runOn(3, "--resume many");
        expectSameParticles("snapshot_0002.hdf5", 10 * meshRounding());
    }
}

TEST_P(OnRanks, AWallLimitStopsAllRanksAtOneStep) {
    const Outcome outcome =
        launch(2, on("--model exp-disc -n 500 --steps 100 --wall-limit 0.001s -o out"));
    EXPECT_EQ(outcome.status, 128 + SIGALRM);
    EXPECT_THAT(runOn(2, "--resume out --wall-limit none"), HasSubstr("99 steps"));
}

TEST_P(OnRanks, AFaultOnOneRankEndsAllWithOneMessage) {
    writeFile("bad.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 0 0\n1 2 0 0 0 0 0\n1 3 oops 0 0 0 0\n");
    expectFailure(4, on("-f bad.txt"), 2, "line 4, column 3");
    writeFile("twins.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 0 0\n1 2 0 0 0 0 0\n1 0 0 0 0 0 0\n");
    expectFailure(2, on("-f twins.txt"), 2, "Particles 1 and 4");
    expectFailure(3, on("--model plummer -n 100 -o bad.txt/out"), 2, "cannot be the output folder");
}

TEST_P(OnRanks, WhatIsNotDistributedIsRefusedByName) {
    expectFailure(2, on("--model plummer -n 500 --method pm"), 2, "--levels 1");
    expectFailure(2, on("--model exp-disc -n 500 --kernel pm3"), 2, "pm0 to pm4");
    expectFailure(2, "check --model plummer -n 500", 2, "\"check\" is not distributed");
    expectFailure(2, "ic plummer -n 500 -o sphere.tipsy", 2, ".hdf5");
    EXPECT_THAT(filesIn("."), testing::IsEmpty());
}

PMSIM_ON_EACH_DEVICE(OnRanks);

/// One process, with the variables that a launcher would set, but with no way to reach others.
class Launchers : public testing::Test {
protected:
    static Outcome runWith(const std::string& variables) {
        return startWith("env " + variables, "--model plummer -n 10 --steps 0 --device cpu");
    }

private:
    Workspace workspace_;
};

TEST_F(Launchers, TasksThatMpiDoesNotJoinAreRefused) {
    for (const std::string variables :
         {"SLURM_NTASKS=2 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0", "PALS_RANKID=0 PALS_LOCAL_SIZE=2",
          "PALS_RANKID=1 PALS_LOCAL_SIZE=1", "PMI_SIZE=2 SLURM_STEP_NUM_TASKS=1"}) {
        const Outcome outcome = runWith(variables);
        EXPECT_EQ(outcome.status, 2) << variables;
        EXPECT_THAT(outcome.errors, HasSubstr("PMSIM_ALONE")) << variables;
        EXPECT_THAT(filesIn("."), testing::IsEmpty()) << variables;
    }
}

TEST_F(Launchers, AProcessThatIsAloneRunsAlone) {
    for (const std::string variables :
         {"SLURM_NTASKS=4 SLURM_PROCID=0",                         // A batch script.
          "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",  // The shell of salloc.
          "SLURM_STEP_NUM_TASKS=4 OMPI_COMM_WORLD_SIZE=1",
          "SLURM_STEP_NUM_TASKS=4 PMSIM_ALONE=1"}) {
        const Outcome outcome = runWith(variables);
        EXPECT_EQ(outcome.status, 0) << variables << ": " << outcome.errors;
    }
    EXPECT_EQ(filesIn(".").size(), 4);
}

}  // namespace
}  // namespace pmsim::test
