// A softening for each type, from wherever it may come, and direct summation with it.
#include "io/file.hpp"
#include "io/formats.hpp"
#include "observe/sample.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/reference_pairs.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::HasSubstr;

Snapshot threeTypes(int count) {
    Snapshot snapshot = snapshotOf(clumpyBodies(3 * count, 5), Precision::Double);
    snapshot.box.reset();
    const auto each = static_cast<std::uint64_t>(count);
    snapshot.countByType = {0, each + 1, each, 0, each - 1, 0};
    return snapshot;
}

class Softenings : public CommandsOnEachDevice {};

TEST_P(Softenings, DirectAndExactSumsFollowTheDefinitionOfEachKernel) {
    const Snapshot start = threeTypes(150);
    const std::vector<std::size_t> all = sampleIndices(start.size(), start.size());
    for (const auto& [name, kernel] : softeningKernelNames) {
        const Softening softening{{0.4, 0.4, 0.05, 0.4, 0, 0.4}, kernel};
        std::vector<Vec3d> acceleration;
        std::vector<double> potential;
        for (const std::size_t i : all) {
            const GravityOf<double> gravity = referenceGravity(start, i, softening);
            acceleration.push_back(gravity.acceleration);
            potential.push_back(gravity.potential);
        }
        // Rounding, and in the spline the 1e-12 that keeps a distance above 0.
        EXPECT_LT(relativeError(
                      exactSummerOf(device())({start, softening, 1, all, positionsAt(start, all)}),
                      acceleration),
                  1e-11)
            << name;
        for (const bool mixed : {false, true}) {
            const Snapshot result =
                evolve(start, DirectConfig{.softening = softening, .mixed = mixed});
            const auto& particles = std::get<Particles<double>>(result.particles);
            EXPECT_LT(relativeError(particles.acceleration, acceleration), mixed ? 2e-5 : 1e-11)
                << name;
            EXPECT_LT(relativeError(particles.potential, potential), mixed ? 2e-6 : 1e-11) << name;
        }
    }
}

TEST_P(Softenings, FlagsAndConfigsNameTypesAndTheFileGivesTheRest) {
    Snapshot snapshot = threeTypes(20);
    snapshot.softening = Softening::of(0.25);
    writeSnapshot("in.hdf5", snapshot);
    const std::string input = "-f in.hdf5 --units nbody --steps 0 --overwrite ";
    const auto expected = HasSubstr("softening  halo=0.5,disc=0.25,stars=0.125\n");
    EXPECT_THAT(run(input + "-o out --softening Halo=0.5,4=0.125"), expected);
    EXPECT_THAT(run("-c out/config.yaml -o again"), expected);
    EXPECT_THAT(mustRun("info again/snapshot_0000.hdf5"), expected);
    EXPECT_THAT(run(input + "-o out --method pm --softening disk=0.25;0.5;stars=0.125"), expected);
    writeFile("run.yaml", "gravity:\n  softening:\n    halo: 0.5\n    stars: 0.125\n");
    EXPECT_THAT(run(input + "-o out -c run.yaml"), expected);
    for (const char* wrong : {"gas=1", "halo=1,1=2", "halo=", "1,2", "halo=-1"})
        expectRefusal(on(input + "--softening " + wrong), {"--softening", "halo=300pc"});
}

TEST_P(Softenings, OnlyPairsThatAreUnsoftenedShortenTheStepOrMayNotCoincide) {
    std::vector<Body> bodies = clumpyBodies(400, 2);
    bodies[398].position = bodies[399].position;
    Snapshot snapshot = isolatedOf(bodies);
    const std::string command =
        "-f in.hdf5 --units nbody --steps 1 -o out --overwrite --softening 0.1,5=0";
    snapshot.countByType = {0, 399, 0, 0, 0, 1};
    writeSnapshot("in.hdf5", snapshot);
    EXPECT_THAT(
        run(command + ",stars=1"),
        testing::AllOf(HasSubstr("in mixed"), HasSubstr("stars (type 4), of which there are no")));
    // Following encounters would take it to about 1e-4.
    EXPECT_GT(csvColumn("out/diagnostics.csv", "time").back(), 0.005);
    snapshot.countByType = {0, 398, 0, 0, 0, 2};
    writeSnapshot("in.hdf5", snapshot);
    for (const char* method : {" --method direct", " --method pm"})
        expectRefusal(on(command + method), {"Particles 399 and 400"});
}

TEST_P(Softenings, AModelGivesEachComponentItsOwn) {
    writeFile("galaxy.yaml", R"(units: galactic
bulge: {profile: hernquist, particles: 200, mass: 1, scale_radius: 1, softening: 50 pc}
halo: {profile: hernquist, particles: 300, mass: 50, scale_radius: 20, softening: 0.4}
)");
    writeFile("pair.yaml", R"(units: galactic
galaxies: [{model: galaxy.yaml}, {model: galaxy.yaml, position: [200, 0, 0]}]
)");
    for (const char* model : {"galaxy", "pair"}) {
        EXPECT_THAT(run(fmt::format("--model {0}.yaml --steps 0 -o {0}", model)),
                    HasSubstr("softening  halo=0.4,bulge=0.05\n"));
    }
}

TEST_P(Softenings, AClusterFarOutOnAnOrbitEvolvesAsItDoesAtRest) {
    const auto separationsWith = [](const std::string& place, const std::string& method) {
        writeFile("cluster.yaml",
                  fmt::format("units: galactic\n{}halo: {{profile: plummer, particles: 1000, mass: "
                              "1e5 Msun, scale_radius: 3 pc}}\n",
                              place));
        run(
            fmt::format("--model cluster.yaml --method {} --softening 0.3pc --dt 0.02Myr --steps "
                        "30 -o out --overwrite --snapshot-every 1",
                        method));
        const Snapshot end = readParticleFile("out/snapshot_0001.hdf5").snapshot;
        const std::vector<Vec3d> positions = positionsAt(end, sampleIndices(1000, 1000));
        std::vector<double> distances;
        for (std::size_t i = 1; i < positions.size(); ++i)
            distances.push_back(norm(positions[i] - positions[i - 1]));
        return distances;
    };
    // Over a few radians of its orbits, rounding of forces grows to this. Positions in single
    // precision would be off by a hundredth.
    for (const char* method : {"direct", "pm"}) {
        EXPECT_LT(
            relativeError(separationsWith("position: [100, 0, 0]\nvelocity: [0, 220, 0]\n", method),
                          separationsWith("", method)),
            1e-5)
            << method;
    }
}

PMSIM_ON_EACH_DEVICE(Softenings);

TEST(SofteningInFiles, EachTypeKeepsItsOwnInTheFormatsThatHaveOne) {
    const Workspace workspace;
    Snapshot snapshot = threeTypes(5);
    snapshot.countByType = {0, 10, 0, 0, 5, 0};
    snapshot.softening = {{0.5, 0.5, 0.5, 0.5, 0.125, 0.5}, SofteningKernel::Spline};
    for (const char* name : {"out.hdf5", "out.txt"}) {
        writeSnapshot(name, snapshot);
        EXPECT_EQ(readParticleFile(name).snapshot.softening, snapshot.softening) << name;
    }
    writeSnapshot("out.tipsy", snapshot);
    EXPECT_THAT(mustRun("info out.tipsy"), HasSubstr("softening  halo=0.5,stars=0.125\n"));
}

}  // namespace
}  // namespace pmsim::test
