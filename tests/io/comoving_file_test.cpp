// One growing plane wave, as other codes would store it. Before its shells cross, Zel'dovich's
// solution is exact, so each file must give that answer or be refused.
#include <cmath>
#include <numbers>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "io/hdf5.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test::comoving {
namespace {

using std::numbers::pi;
using testing::HasSubstr;
using Attributes = std::vector<std::pair<std::string, double>>;

constexpr int perSide = 16;
constexpr int count = perSide * perSide * perSide;
constexpr double startA = 0.02;
constexpr double h = 0.7;
constexpr double mpc = 3.08567758149e24;
constexpr double criticalDensityOverHSquared = 27.7537;  // In 1e10 Msun / Mpc^3.
std::string supplied() {
    return " --set cosmology.omega_matter=0.3 --set cosmology.hubble=0.7";
}

/// In units of the box. Up to z = 9, the growth factor is a to 0.05%.
double displacement(int i, double a) {
    const int plane = i / (perSide * perSide);
    return 2 * a * std::sin(2 * pi * (plane + 0.5) / perSide) / (2 * pi);
}

struct Wave {
    std::vector<double> positions, velocities;

    /// `speed` multiplies dx/dt, in boxes per 1 / H0.
    Wave(double width, double speed, double corner = 0) {
        const double rate = std::sqrt(0.3 / std::pow(startA, 3) + 0.7);
        for (int i = 0; i < count; ++i) {
            for (const int place : {i / (perSide * perSide), i / perSide % perSide, i % perSide})
                positions.push_back(corner + width * (place + 0.5) / perSide);
            positions[positions.size() - 3] += width * displacement(i, startA);
            velocities.insert(velocities.end(), {speed * rate * displacement(i, startA), 0, 0});
        }
    }
};

/// 70 Mpc/h, which is 100 Mpc, in GADGET's convention.
Wave gadgetWave(double width) {
    return {width, 7000 * std::sqrt(startA)};
}

constexpr double massWithoutH = 0.3 * criticalDensityOverHSquared * h * h * 1e6 / count;

class ComovingFile : public testing::Test {
protected:
    static void set(const hdf5::Group& group, const Attributes& attributes) {
        for (const auto& [name, value] : attributes) group.setAttribute(name, value);
    }

    static hdf5::Group makeHdf5(const Wave& wave, double mass, const Attributes& header) {
        hdf5::Group root = hdf5::Group::createFile("ic");
        const hdf5::Group group = root.createGroup("Header");
        set(group, header);
        group.setAttribute("NumPart_ThisFile", std::array{0, count});
        group.setAttribute("MassTable", std::array{0.0, mass});
        const hdf5::Group particles = root.createGroup("PartType1");
        particles.createDataset<double>("Coordinates", {count, 3})
            .writeRows(0, count, wave.positions.data());
        particles.createDataset<double>("Velocities", {count, 3})
            .writeRows(0, count, wave.velocities.data());
        return root;
    }

    static hdf5::Group makeSwift(Attributes header) {
        header.insert(header.end(), {{"BoxSize", 100}, {"Redshift", 49}});
        hdf5::Group root = makeHdf5({100, 7000 * startA}, massWithoutH, header);
        set(root.createGroup("Units"), {{"Unit length in cgs (U_L)", mpc},
                                        {"Unit mass in cgs (U_M)", 1.98841e43},
                                        {"Unit time in cgs (U_t)", mpc / 1e5}});
        return root;
    }

    static void makeBinary(const std::string& header, const Wave& wave) {
        const auto floats = [](const std::vector<double>& numbers) {
            return fortranRecord(bytesOf(std::vector<float>(numbers.begin(), numbers.end())));
        };
        writeFile("ic", fortranRecord(header) + floats(wave.positions) + floats(wave.velocities) +
                            fortranRecord(bytesOf(std::vector<int>(count))));
    }

    /// `rest` is the box, Omega0, OmegaLambda, h and GADGET-4's Hubble.
    static std::string classicHeader(double mass, double time, const std::vector<double>& rest) {
        std::string header = bytesOf<int>({0, count, 0, 0, 0, 0}) +
                             bytesOf<double>({0, mass, 0, 0, 0, 0, time, 49}) +
                             std::string(40, '\0') + bytesOf(rest);
        header.resize(256);
        return header;
    }

    static void expectTheWaveGrows(const std::string& flags = "") {
        mustRun("-f ic --z-end 9 --steps 4 --redshifts 9 --device cpu -o out --overwrite" + flags);
        const std::string last = "out/snapshot_0001.hdf5";
        const double width = hdf5Attribute(last, "Header", "BoxSize");
        const double hubble = hdf5Attribute(last, "Header", "HubbleParam");
        EXPECT_NEAR(hubble, h, 1e-6);
        EXPECT_NEAR(width * hdf5Attribute(last, "Header", "UnitLength_in_cm") / hubble / mpc, 100,
                    1e-4);
        const std::vector<double> positions = hdf5Dataset(last, "PartType1/Coordinates");
        std::vector<double> actual;
        std::vector<double> expected;
        for (int i = 0; i < count; ++i) {
            const int plane = i / (perSide * perSide);
            actual.push_back(positions.at(std::size_t{3} * i) / width - (plane + 0.5) / perSide);
            expected.push_back(displacement(i, 0.1));
        }
        // The mesh, at 32 cells to the wave, leaves 2.4%. A wrong power of a in the velocities
        // gives 30% or more.
        EXPECT_LT(relativeError(actual, expected), 0.03);
    }

private:
    Workspace workspace_;
};

TEST_F(ComovingFile, MonofonicsInitialConditionsForSwiftAskForWhatTheyLack) {
    makeSwift({{"Time", startA}});
    for (const std::string command :
         {"-f ic", "convert ic out.hdf5", "analyze ic", "check -f ic"}) {
        expectRefusal(command,
                      {"ic: is cosmological", "49", "cosmology.omega_matter", "cosmology.hubble"});
    }
    EXPECT_THAT(mustRun("info ic"), HasSubstr("cosmology.omega_matter"));
    expectRefusal("-f ic --set cosmology.omega_matter=0.3 --set cosmology.hubble=1",
                  {"Omega0 = 0.147"});
    expectTheWaveGrows(supplied());
    mustRun("--resume out --z-end 8");
    mustRun("-c out/config.yaml -o again");
    EXPECT_TRUE(sameState(readParticleFile("again/snapshot_0002.hdf5").snapshot,
                          readParticleFile("out/snapshot_0002.hdf5").snapshot));

    mustRun("convert ic whole.hdf5" + supplied());
    std::filesystem::rename("whole.hdf5", "ic");
    expectTheWaveGrows();
}

TEST_F(ComovingFile, MusicsForSwiftHaveItAll) {
    set(makeSwift({{"Time", startA}, {"Scale-factor", 49}, {"Omega0", 0.3}, {"HubbleParam", h}})
            .createGroup("Cosmology"),
        {{"Omega_b", 0.05}, {"Omega_cdm", 0.25}, {"Omega_lambda", 0.7}, {"h", h}});
    expectTheWaveGrows();
}

TEST_F(ComovingFile, SwiftsRadiationAndNeutrinosDoNotBecomeCurvature) {
    set(makeSwift({{"Time", 5e-5}}).createGroup("Cosmology"), {{"Cosmological run", 1},
                                                               {"Scale-factor", startA},
                                                               {"h", h},
                                                               {"Omega_m", 0.3},
                                                               {"Omega_lambda", 0.6985},
                                                               {"Omega_r", 1e-4},
                                                               {"Omega_nu_0", 1.4e-3}});
    expectRefusal("-f ic", {"neutrinos", "0.0015", "cosmology.omega_lambda=0.7"});
    mustRun("analyze ic --device cpu");
    expectTheWaveGrows(" --set cosmology.omega_lambda=0.7");
}

TEST_F(ComovingFile, GizmosUnitsHaveNoH) {
    makeHdf5(gadgetWave(70'000), massWithoutH * h,
             {{"Time", startA},
              {"Redshift", 49},
              {"BoxSize", 70'000},
              {"ComovingIntegrationOn", 1},
              {"Omega_Matter", 0.3},
              {"Omega_Lambda", 0.7},
              {"HubbleParam", h},
              {"UnitLength_In_CGS", mpc / 1000 / h},
              {"UnitMass_In_CGS", 1.98841e43 / h},
              {"UnitVelocity_In_CGS", 1e5}});
    expectTheWaveGrows();
}

TEST_F(ComovingFile, Gadget4MayDoWithoutHAndMayStretchItsBox) {
    const auto make = [](const std::string& option) {
        const hdf5::Group root = makeHdf5(gadgetWave(100), massWithoutH,
                                          {{"Time", startA}, {"Redshift", 49}, {"BoxSize", 100}});
        set(root.createGroup("Parameters"), {{"ComovingIntegrationOn", 1},
                                             {"Omega0", 0.3},
                                             {"OmegaLambda", 0.7},
                                             {"HubbleParam", 1},
                                             {"Hubble", 70},
                                             {"UnitLength_in_cm", mpc},
                                             {"UnitMass_in_g", 1.98841e43},
                                             {"UnitVelocity_in_cm_per_s", 1e5},
                                             {"SofteningComovingClass0", 0.1}});
        set(root.createGroup("Config"), {{"PERIODIC", 1}, {option, 1}});
    };
    make("SELFGRAVITY");
    expectTheWaveGrows();
    make("LONG_X_BITS");
    expectRefusal("-f ic", {"LONG_X_BITS"});
    expectRefusal("-f ic --box 100", {"LONG_X_BITS"});
    expectRefusal("convert ic out.hdf5", {"LONG_X_BITS"});

    makeBinary(classicHeader(massWithoutH, startA, {100, 0.3, 0.7, 1, 70}), gadgetWave(100));
    expectTheWaveGrows();
}

TEST_F(ComovingFile, Gadget4sOwnBinaryHeaderHasNoCosmology) {
    for (const std::size_t types : {2, 6}) {
        std::vector<std::int64_t> counts(types);
        std::vector<double> masses(types);
        counts[1] = count;
        masses[1] = massWithoutH * h;
        makeBinary(bytesOf(counts) + bytesOf(counts) + bytesOf(masses) +
                       bytesOf<double>({startA, 49, 70}) + bytesOf<std::int64_t>({1, 0, 0}),
                   gadgetWave(70));
        expectRefusal("-f ic --units cosmological", {"cosmology.omega_matter"});
        expectTheWaveGrows(supplied());
    }
}

TEST_F(ComovingFile, ARedshiftAloneIsNotPassedOver) {
    makeBinary(classicHeader(massWithoutH * h, startA, {}), gadgetWave(70'000));
    expectRefusal("-f ic --units galactic", {"redshift of 49", "omega_matter", "--box"});
    expectRefusal("-f ic" + supplied(), {"--box"});
    expectTheWaveGrows(" --box 70000" + supplied());
    EXPECT_THAT(mustRun("info ic --set cosmology.comoving=false"), HasSubstr("time       0.02\n"));

    makeBinary(classicHeader(massWithoutH * h, 0, {70, 0.3, 0.7, h}), gadgetWave(70));
    expectTheWaveGrows();
    makeBinary(classicHeader(massWithoutH * h, 0.5, {70, 0.3, 0.7, h}), gadgetWave(70));
    expectRefusal("-f ic", {"redshift of 49 and a time of 0.5", "start_redshift"});
    expectTheWaveGrows(" --set cosmology.start_redshift=49");
    expectRefusal("-c out/config.yaml -f out/snapshot_0001.hdf5 -o later",
                  {"z = 9", "start_redshift"});
}

TEST_F(ComovingFile, ATableIsGivenEverythingBySettings) {
    const Wave wave = gadgetWave(70);
    std::string table = "# At redshift z = 49\nm x y z vx vy vz\n";
    for (std::size_t n = 0; n < wave.positions.size(); n += 3) {
        table += fmt::format("{} {} {} {} {} 0 0\n", massWithoutH * h, wave.positions[n],
                             wave.positions[n + 1], wave.positions[n + 2], wave.velocities[n]);
    }
    writeFile("ic", table);
    expectRefusal("-f ic --units cosmological", {"redshift of 49"});
    expectTheWaveGrows(" --box 70" + supplied());

    EXPECT_THAT(mustRun("convert out/snapshot_0000.hdf5 box.csv"),
                HasSubstr("cosmology.start_redshift=49"));
    expectRefusal("-f box.csv --units cosmological", {"like a cosmological box"});
}

TEST_F(ComovingFile, TipsyHasItsOwnUnitsBothWays) {
    const Wave wave(1, std::sqrt(8 * pi / 3), -0.5);
    std::vector<float> records;
    for (std::size_t n = 0; n < wave.positions.size(); n += 3) {
        for (const double number : {0.3 / count, wave.positions[n], wave.positions[n + 1],
                                    wave.positions[n + 2], wave.velocities[n], 0.0, 0.0, 0.0, 0.0})
            records.push_back(static_cast<float>(number));
    }
    writeFile("ic", bytesOf<double>({startA}, true) +
                        bytesOf<int>({count, 3, 0, count, 0, 0}, true) + bytesOf(records, true));
    mustRun("convert ic ic.hdf5");
    for (const std::string flags : {"-f ic", "-f ic.hdf5 --units nbody"})
        expectRefusal(flags, {"like a cosmological box", "--box", "omega_matter"});
    expectTheWaveGrows(" --box 70" + supplied());

    mustRun("convert out/snapshot_0000.hdf5 back.tipsy");
    const Snapshot back = readParticleFile("back.tipsy").snapshot;
    const Snapshot original = readParticleFile("ic").snapshot;
    // A few roundings to single precision.
    EXPECT_LT(relativeError(particlesOf(back).mass, particlesOf(original).mass), 1e-6);
    EXPECT_LT(relativeError(particlesOf(back).position, particlesOf(original).position), 1e-6);
    EXPECT_LT(relativeError(particlesOf(back).velocity, particlesOf(original).velocity), 1e-6);
}

TEST_F(ComovingFile, AHaloFromABoxRunsInPhysicalNumbers) {
    // Two bodies of 1e11 Msun on a circular orbit, 20 kpc apart at z = 1, across the box's edge.
    const double a = 0.5;
    const double offset = 10 * h / a;
    const double speed = std::sqrt(43009.2 * 10 / 40);
    const double flow = 0.1 * h * std::sqrt(0.3 / (a * a * a) + 0.7) * 10;
    const Vec3d stored = Vec3d{-flow, speed, 0} * (1 / std::sqrt(a));
    Snapshot halo = snapshotOf({{10 * h, {offset, 500, 500}, stored},
                                {10 * h, {20'000 - offset, 500, 500}, stored * -1.0}},
                               Precision::Double);
    halo.box = 20'000;
    halo.time = a;
    halo.cosmology = {0.3, 0.7, h};
    writeSnapshot("halo.gadget", halo);
    expectRefusal("-f halo.gadget --units galactic", {"Omega0", "--boundary isolated"});

    const double quarterTurn = pi / 2 * 10 / speed;
    for (const std::string units : {"", " --units galactic"}) {
        mustRun(
            fmt::format("-f halo.gadget --boundary isolated --t-end {} --dt 1e-5 --device cpu -o "
                        "out --overwrite{}",
                        quarterTurn, units));
        const std::vector<double> x =
            hdf5Dataset("out/snapshot_0005.hdf5", "PartType1/Coordinates");
        // Without the Hubble flow these would be off by 0.3.
        EXPECT_NEAR(x.at(0) - x.at(3), 0, 1e-3);
        EXPECT_NEAR(x.at(1) - x.at(4), 20, 1e-3);
    }
    mustRun("--resume out --t-end 0.2");
}

}  // namespace
}  // namespace pmsim::test::comoving
