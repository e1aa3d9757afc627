// Runs on automatic nested meshes, against direct summation.
#include "io/file.hpp"
#include "io/formats.hpp"
#include "models/random.hpp"
#include "observe/exact_force.hpp"
#include "observe/sample.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::HasSubstr;

class NestedRuns : public CommandsOnEachDevice {
protected:
    /// Fails on any that is not finite, since a median would hide it.
    static std::vector<Vec3d> accelerationsIn(const std::string& snapshot) {
        const auto xyz = hdf5Dataset(snapshot, "PartType1/Acceleration");
        EXPECT_TRUE(std::ranges::all_of(xyz, [](double a) { return std::isfinite(a); }));
        std::vector<Vec3d> accelerations;
        for (std::size_t i = 0; i < xyz.size(); i += 3)
            accelerations.push_back({xyz[i], xyz[i + 1], xyz[i + 2]});
        return accelerations;
    }
};

TEST_P(NestedRuns, AHernquistSphereHasTheRightMeanForceInEveryShell) {
    mustRun("ic hernquist -n 1020100 -o whole.hdf5");  // 10^6 lie within 100 scale radii.
    std::vector<Body> bodies;
    const Snapshot whole = readParticleFile("whole.hdf5").snapshot;
    const Vec3d centre = middleOf(positionsAt(whole, sampleIndices(whole.size(), 200'000)), {});
    for (const Vec3f& position : particlesOf(whole).position) {
        if (const Vec3d d = position.as<double>() - centre; norm(d) < 100)
            bodies.push_back({1e-6, d});
    }
    writeSnapshot("sphere.hdf5", isolatedOf(bodies));
    run("-f sphere.hdf5 --units nbody --softening 0.005 --steps 0 --fields acceleration -o out");
    const auto computed = accelerationsIn("out/snapshot_0000.hdf5");
    const Snapshot sphere = readParticleFile("sphere.hdf5").snapshot;

    // Three shells to a level, which would show a step at its edge. 600 particles of each leave a
    // noise of 0.15% where single neighbours matter most.
    constexpr int shellCount = 30;
    std::vector<std::vector<std::size_t>> shells(shellCount);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const double place =
            shellCount * std::log(norm(bodies[i].position) / 0.05) / std::log(1000);
        if (place < 0 || place >= shellCount) continue;
        if (auto& shell = shells[static_cast<int>(place)]; shell.size() < 600) shell.push_back(i);
    }
    double worst = 0;
    for (const auto& shell : shells) {
        const std::vector<Vec3d> exact = exactAccelerations(sphere, shell, 1, 0.005);
        double ours = 0;
        double theirs = 0;
        for (std::size_t n = 0; n < shell.size(); ++n) {
            const Vec3d outward = bodies[shell[n]].position * (1 / norm(bodies[shell[n]].position));
            ours += dot(computed.at(shell[n]), outward);
            theirs += dot(exact[n], outward);
        }
        EXPECT_NEAR(ours / theirs, 1, 0.005) << "at " << norm(bodies[shell.at(0)].position);
        worst = std::max(worst, std::abs(ours / theirs - 1));
    }

    const std::vector<std::size_t> sample = sampleIndices(bodies.size(), 1000);
    const std::vector<Vec3d> exact = exactAccelerations(sphere, sample, 1, 0.005);
    std::vector<double> errors(sample.size());
    for (std::size_t n = 0; n < sample.size(); ++n)
        errors[n] = norm(computed.at(sample[n]) - exact[n]) / norm(exact[n]);
    const double median = quantile(errors, 0.5);
    fmt::print("worst shell = {:.3g}, median error = {:.3g}\n", worst, median);
    EXPECT_LT(median, 0.01);
    // The run's own sample of 256 is good to about a tenth.
    EXPECT_NEAR(csvColumn("out/diagnostics.csv", "force_error").front() / median, 1, 0.25);
}

TEST_P(NestedRuns, SatellitesNearAndFarKeepTheirOwnGravity) {
    mustRun("ic plummer -n 100000 -o host.hdf5");
    std::vector<Body> bodies;
    const Snapshot host = readParticleFile("host.hdf5").snapshot;
    for (const Vec3f& position : particlesOf(host).position)
        bodies.push_back({1e-5, position.as<double>()});
    // The last has a thousandth of the mass, and lies beyond nearly all the rest.
    std::vector<std::vector<std::size_t>> satellites(12);
    for (std::size_t n = 0; n < satellites.size(); ++n) {
        const bool isLast = n + 1 == satellites.size();
        const Vec3d centre = RandomStream(4, n).direction() * (isLast ? 300.0 : 6.0);
        for (std::size_t i = 0; i < (isLast ? 130U : 400U); ++i) {
            satellites[n].push_back(bodies.size());
            bodies.push_back({1e-5, centre + bodies[i].position * 0.04});
        }
    }
    writeSnapshot("group.hdf5", isolatedOf(bodies));
    run("-f group.hdf5 --units nbody --softening 0.03 --steps 0 --fields acceleration -o out");
    const auto computed = accelerationsIn("out/snapshot_0000.hdf5");
    for (const auto& members : satellites) {
        const std::vector<Vec3d> exact = exactAccelerations(isolatedOf(bodies), members, 1, 0.03);
        std::vector<double> errors;
        for (const std::size_t i : members) {
            const Vec3d expected = exact[errors.size()];
            errors.push_back(norm(computed.at(i) - expected) / norm(expected));
        }
        // Without patches of their own they would err by nearly 100%.
        EXPECT_LT(quantile(errors, 0.5), 0.1) << members.front();
    }
}

TEST_P(NestedRuns, AHeavyBodyHasNoEnergyOfItsOwn) {
    writeSnapshot("pair.hdf5", isolatedOf({{1, {0.3, 0.1, 0}}, {1, {8.3, 0.1, 0}}}));
    // With their own, it would be deeper by 1 / softening. The clouds smooth that depth, which
    // leaves 2.2% of it at a softening of one cell, and 0.3% at three.
    for (const auto& [softening, share] : {std::pair(1.0, 0.025), {3.0, 0.004}}) {
        run(
            fmt::format("-f pair.hdf5 --units nbody --mesh 64 --box 58 --softening {} --steps 0 -o "
                        "out --overwrite",
                        softening));
        EXPECT_NEAR(csvColumn("out/diagnostics.csv", "potential").at(0),
                    -1 / std::hypot(8, softening), share / softening);
    }
}

TEST_P(NestedRuns, FilesFromOtherCodesGetMeshesThatResolveThem) {
    for (const auto& [name, flags] :
         {std::pair("changa_king_soft.bin", ""),
          {"galaxy_littleendian.dat", "--units galactic --softening 1kpc"}}) {
        if (!std::filesystem::exists(referenceFile(name)))
            GTEST_SKIP() << "No " << referenceFile(name);
        std::filesystem::copy(referenceFile(name), name);
        run(fmt::format("-f {} {} --method pm --steps 1 -o out --overwrite", name, flags));
        EXPECT_THAT(csvColumn("out/diagnostics.csv", "force_error"),
                    testing::ElementsAre(testing::Lt(0.03), testing::Lt(0.03)))
            << name;
    }
}

TEST_P(NestedRuns, ARunResumesToTheSameBytesWhileItsStacksMerge) {
    writeFile("twins.yaml", R"(units: nbody
galaxies:
  - {builtin: plummer, particles: 1500, position: [-20, 0, 0], velocity: [3.5, 0, 0]}
  - {builtin: plummer, particles: 1500, position: [20, 1, 0], velocity: [-3.5, 0, 0]}
)");
    writeFile("run.yaml", R"(model: twins.yaml
external: {type: point_mass, mass: 0.01}
gravity: {mesh: 32, box: 156, softening: 0.4, refine_above: 0.3}
time: {end: 6}
output: {every: 1.5}
)");
    run("-c run.yaml -o whole");
    const auto patches = csvColumn("whole/diagnostics.csv", "patches");
    EXPECT_LT(patches.back(), patches.front());
    run("-c whole/config.yaml -o again");
    EXPECT_TRUE(contentsOf("again/snapshot_0004.hdf5") == contentsOf("whole/snapshot_0004.hdf5"));
    for (const int last : {1, 3}) {
        std::filesystem::copy("whole", "cut");
        for (int index = last + 1; index <= 4; ++index)
            std::filesystem::remove(fmt::format("cut/snapshot_{:04}.hdf5", index));
        run("--resume cut");
        EXPECT_TRUE(contentsOf("cut/snapshot_0004.hdf5") == contentsOf("whole/snapshot_0004.hdf5"))
            << last;
        EXPECT_EQ(csvColumn("cut/diagnostics.csv", "patches"), patches);
        std::filesystem::remove_all("cut");
    }
}

TEST_P(NestedRuns, TheForceErrorIsRecordedAtEachSnapshotAndNowhereElse) {
    const std::string printed =
        run("--model plummer -n 2000 --method pm --dt 0.05 --steps 4 --snapshot-every 0.1 "
            "--diagnostics-every 1 -o out");
    EXPECT_THAT(printed, HasSubstr("At t = 0.2, half are within"));
    const auto errors = csvColumn("out/diagnostics.csv", "force_error");
    for (std::size_t step = 0; step <= 4; ++step)
        EXPECT_TRUE(step % 2 == 0 ? errors.at(step) < 0.05 : std::isnan(errors.at(step))) << step;
    EXPECT_ANY_THROW(hdf5Dataset("out/snapshot_0001.hdf5", "PartType1/Acceleration"));
}

TEST_P(NestedRuns, AnAutomaticMeshThatIsTooCoarseIsRefinedOrElseRefused) {
    // Triples are too few for patches of their own, until the threshold is lowered.
    std::vector<Body> triples;
    for (int i = 0; i < 300; ++i) {
        triples.push_back(
            {1, RandomStream(1, i / 3).direction() * 3.0 + RandomStream(2, i).direction() * 0.1});
    }
    writeSnapshot("triples.hdf5", isolatedOf(triples));
    const std::string printed =
        run("-f triples.hdf5 --units nbody --method pm --softening 0.06 --steps 0 -o out");
    EXPECT_THAT(printed, HasSubstr("so the mesh is refined"));
    EXPECT_LT(csvColumn("out/diagnostics.csv", "force_error").front(), 0.05);
    run("-c out/config.yaml -o again");
    EXPECT_TRUE(contentsOf("again/snapshot_0000.hdf5") == contentsOf("out/snapshot_0000.hdf5"));

    // No mesh resolves tight binaries.
    std::vector<Body> bodies;
    for (int i = 0; i < 200; ++i) {
        const Vec3d place = Int3{i / 2 % 5, i / 10 % 5, i / 50}.as<double>();
        bodies.push_back({1, place + Vec3d{i % 2 * 1e-4, 0, 0}});
    }
    writeSnapshot("binaries.hdf5", isolatedOf(bodies));
    const std::string command =
        "-f binaries.hdf5 --units nbody --method pm --softening 1e-4 --steps 0 -o binaries";
    const Outcome outcome = pmsim(on(command));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("--method direct"));
    EXPECT_FALSE(std::filesystem::exists("binaries"));
    EXPECT_THAT(run(command + " --mesh 32"), HasSubstr("too coarse"));
}

TEST_P(NestedRuns, WhatHasASingleMeshSaysSo) {
    const std::string sphere = "--model plummer -n 1000 --steps 0 ";
    expectRefusal(on(sphere + "--levels 3 --kernel pm3"), {"single mesh", "--levels 1"});
    expectRefusal(on(sphere + "--levels 3 --mesh 16"), {"24 cells"});
    expectRefusal(on(sphere + "--levels 3 --method direct"), {"--method pm"});
    expectRefusal(on(sphere + "--levels 1 --refine-above 2"), {"single mesh"});
    expectRefusal(on("--model exp-disc -n 1000 --levels 3"), {"--boundary isolated"});
    run(sphere + "--kernel pm3 --mesh 32 -o variant");
    EXPECT_THAT(contentsOf("variant/config.yaml"), HasSubstr("levels: 1"));
    run(sphere + "--levels 2 -o two");
    EXPECT_EQ(csvColumn("two/diagnostics.csv", "levels").front(), 2);
}

PMSIM_ON_EACH_DEVICE(NestedRuns);

}  // namespace
}  // namespace pmsim::test
