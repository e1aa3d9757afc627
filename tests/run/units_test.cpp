// G is never guessed.
#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class UnitsOfARun : public testing::Test {
protected:
    /// A star on a circular orbit 10 kpc from 1e11 Msun, in galactic units.
    UnitsOfARun() {
        writeFile("orbit.txt", "m x y z vx vy vz\n10 0 0 0 0 0 0\n1e-10 10 0 0 0 207.387 0\n");
    }

private:
    Workspace workspace_;
};

TEST_F(UnitsOfARun, TextMeansG1UnlessThatIsAbsurd) {
    expectRefusal("-f orbit.txt",
                  {"orbit.txt", "--units", "4.3e+04 with nbody", "1 with galactic"});
    EXPECT_THAT(mustRun("-f orbit.txt --units nbody --steps 1"), HasSubstr("G = 1"));
    EXPECT_THAT(mustRun("info orbit.txt"), HasSubstr("2K/|W|     4.3e+04"));
}

TEST_F(UnitsOfARun, TextIsRefusedWhenUsualUnitsFitFarBetter) {
    // Two bodies of mass 1, a distance 1 apart, have 2K/|W| = 2 v^2 / G.
    const auto writePair = [](double ratio) {
        writeFile("pair.txt",
                  fmt::format("1 0 0 0 0 {0} 0\n1 1 0 0 0 -{0} 0\n", std::sqrt(ratio / 2)));
    };
    writePair(3 * 0.0043009);
    expectRefusal("-f pair.txt", {"0.0129 with nbody", "3 with pc,Msun,km/s"});
    writePair(0.4 * 39.477);
    expectRefusal("-f pair.txt", {"0.4 with AU,Msun,AU/yr"});
    for (const double coldOrHot : {0.0, 0.05, 10.0}) {
        writePair(coldOrHot);
        EXPECT_THAT(mustRun("-f pair.txt --steps 0 --device cpu"), HasSubstr("G = 1"));
    }
}

TEST_F(UnitsOfARun, GadgetBinaryNeedsThemToRunButNotToBeReadOrConverted) {
    mustRun("convert orbit.txt orbit.gadget");
    expectRefusal("-f orbit.gadget", {"--units", "1 with galactic"});
    EXPECT_THAT(mustRun("info orbit.gadget"), HasSubstr("units      unknown"));

    mustRun("convert orbit.gadget unknown.hdf5");
    expectRefusal("-f unknown.hdf5", {"--units"});
    mustRun("convert orbit.gadget known.hdf5 --units galactic");
    EXPECT_THAT(mustRun("-f known.hdf5 --steps 1"), HasSubstr("G = 43009"));
}

TEST_F(UnitsOfARun, ConvertingDoesNotTurnAnAbsurdCustomIntoAFact) {
    mustRun("convert orbit.txt orbit.hdf5");
    expectRefusal("-f orbit.hdf5", {"--units"});
}

TEST_F(UnitsOfARun, SettingsMayCarryAUnit) {
    // The period is 2 pi 10 kpc / (207.387 km/s).
    writeFile(
        "run.yaml",
        "input: orbit.txt\nunits: galactic\ngravity: {softening: 1 pc}\n"
        "time: {dt: 0.5 Myr, end: 0.296240 Gyr}\noutput: {times: [148.12 myr], every: none}\n");
    EXPECT_THAT(mustRun("-c run.yaml -o out"),
                AllOf(HasSubstr("softening  0.001\n"), HasSubstr("594 steps")));
    // Half an orbit. With 600 steps to the orbit, leapfrog is off by about 1e-4 of the radius.
    const auto position = hdf5Dataset("out/snapshot_0000.hdf5", "PartType1/Coordinates");
    EXPECT_NEAR(position.at(3), -10, 3e-3);
    EXPECT_NEAR(position.at(4), 0, 3e-3);

    expectRefusal("-c run.yaml --dt 3kpc", {"time.dt", "Myr"});
    expectRefusal("-c run.yaml --units nbody", {"no physical scale"});
}

TEST_F(UnitsOfARun, AnyLengthMassAndVelocityMayBeNamed) {
    EXPECT_THAT(mustRun("info orbit.txt --units pc,Msun,km/s"), HasSubstr("G = 0.0043009"));
    EXPECT_THAT(mustRun("info orbit.txt --units AU,Msun,AU/yr"), HasSubstr("G = 39.47"));
    EXPECT_THAT(mustRun("info orbit.txt --units kpc,1e10Msun,km/s"), HasSubstr("G = 43009"));
    expectRefusal("info orbit.txt --units pc,km/s,Msun", {"a length, a mass and a velocity"});
}

TEST_F(UnitsOfARun, ACosmologicalBinaryHasThemFromItsDensityAndIsNotRunAsNewtonian) {
    for (const double side : {100.0, 100'000.0}) {
        // The critical density is 27.75e10 h^2 Msun / Mpc^3.
        Snapshot cube = snapshotOf({{0.3 * 27.75 * 1e6, {1, 2, 3}}});
        cube.box = side;
        cube.time = 0.02;
        cube.cosmology = {0.3, 0.7, 0.7};
        writeSnapshot("cube.gadget", cube);
        EXPECT_EQ(readParticleFile("cube.gadget").snapshot.units,
                  side == 100 ? Units::cosmological() : Units::galactic());
        EXPECT_THAT(mustRun("-f cube.gadget --steps 0 --device cpu"),
                    testing::HasSubstr("cosmology  Omega_m 0.3"));
    }
}

}  // namespace
}  // namespace pmsim::test
