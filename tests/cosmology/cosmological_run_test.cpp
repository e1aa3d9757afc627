// Cosmological initial conditions, runs and spectra, through the command line.
#include <complex>
#include <map>
#include <numbers>

#include "cosmology/background.hpp"
#include "cosmology/linear_power.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

constexpr Cosmology planck{0.31, 0.69, 0.677};
constexpr double boxSide = 100;

class Cosmological : public CommandsOnEachDevice {
protected:
    static Snapshot make(int perSide, const std::string& flags = "") {
        run(fmt::format("ic cosmological -n {}^3 --box 100 -o ic.hdf5 --overwrite {}", perSide,
                        flags));
        return readParticleFile("ic.hdf5").snapshot;
    }

    /// One column of power.csv, at one redshift.
    static std::vector<double> spectrumAt(double redshift, const std::string& column = "power") {
        const auto redshifts = csvColumn("out/power.csv", "redshift");
        const auto values = csvColumn("out/power.csv", column);
        std::vector<double> spectrum;
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (redshifts[row] == redshift) spectrum.push_back(values[row]);
        }
        return spectrum;
    }

    static void expectLinearGrowth(int perSide, int steps) {
        run(
            fmt::format("--model cosmological -n {}^3 --box {} --steps {} --set "
                        "cosmology.sigma8=0.01 --set cosmology.fixed=true "
                        "--snapshot-every none -o out --overwrite",
                        perSide, 2 * perSide, steps));
        const Background background(planck, Units::cosmological());
        const double expected = square(background.growth(1).first / background.growth(0.02).first);
        const auto first = spectrumAt(49);
        const auto last = spectrumAt(0);
        EXPECT_NEAR(last[0] / first[0] / expected, 1, 0.005);
        for (int bin = 0; bin < perSide / 8; ++bin)
            EXPECT_NEAR(last[bin] / first[bin] / expected, 1, 0.03) << bin;
    }

    const Background background_{planck, Units::cosmological()};
};

Vec3d latticePlace(std::size_t index, int perSide) {
    const auto i = static_cast<int>(index);
    return Int3{i / perSide / perSide, i / perSide % perSide, i % perSide}.as<double>() *
           (boxSide / perSide);
}

std::vector<Vec3d> displacementsOf(const Snapshot& snapshot, int perSide) {
    std::vector<Vec3d> displacements;
    for (const Vec3f& position : particlesOf(snapshot).position) {
        displacements.push_back(
            tally::Frame{latticePlace(displacements.size(), perSide), boxSide}.offsetOf(
                position.as<double>()));
    }
    return displacements;
}

/// One Fourier mode of the density contrast that the displacements make at first order.
std::complex<double> modeOf(const std::vector<Vec3d>& displacements, int perSide,
                            const Int3& wave) {
    const Vec3d k = wave.as<double>() * (2 * pi / boxSide);
    std::complex<double> sum;
    for (std::size_t i = 0; i < displacements.size(); ++i) {
        sum +=
            dot(k, displacements[i]) * std::polar(1.0, -dot(k, latticePlace(i, perSide)) - pi / 2);
    }
    return sum / static_cast<double>(displacements.size());
}

TEST_P(Cosmological, APlaneWaveFollowsZeldovichAndConverges) {
    // Shells would cross at twice the growth of z = 1.
    const double amplitude = boxSide / (2 * pi) / 2 / background_.growth(0.5).first;
    const auto exact = [&](double q, double a) {
        const Growth growth = background_.growth(a);
        const double psi = amplitude * std::sin(2 * pi * q / boxSide);
        return std::pair(q + growth.first * psi,
                         growth.firstRate * background_.velocityPerRate(a) * psi);
    };
    const auto errorWith = [&](int cells, const std::string& flags) {
        // Eight sheets to a cell keep their graininess below the mesh's own error.
        const int sheets = 8 * cells;
        std::vector<Body> bodies;
        for (int n = 0; n < 16 * sheets; ++n) {
            const Int3 place{n / 16, n / 4 % 4, n % 4};
            const auto [x, v] = exact((place.x + 0.5) * boxSide / sheets, 0.02);
            bodies.push_back({background_.meanDensity() * std::pow(boxSide, 3) / (16 * sheets),
                              {x, place.y * boxSide / 4, place.z * boxSide / 4},
                              {v, 0, 0}});
        }
        Snapshot wave = snapshotOf(bodies);
        wave.box = boxSide;
        wave.time = 0.02;
        wave.cosmology = planck;
        wave.units = Units::cosmological();
        writeSnapshot("wave.gadget", wave);
        run(
            fmt::format("-f wave.gadget --mesh {},4,4 --assignment cic --z-end 1 --redshifts 1 -o "
                        "out --overwrite {}",
                        cells, flags));
        const Snapshot end = readParticleFile("out/snapshot_0001.hdf5").snapshot;
        double worst = 0;
        for (std::size_t sheet = 0; sheet < bodies.size() / 16; ++sheet) {
            const auto [x, v] = exact((static_cast<double>(sheet) + 0.5) * boxSide / sheets, 0.5);
            worst = std::max(
                {worst,
                 std::abs(particlesOf(end).position[16 * sheet].x - x) / (boxSide / (4 * pi)),
                 std::abs(particlesOf(end).velocity[16 * sheet].x - v) /
                     exact(boxSide / 4, 0.5).second});
        }
        return worst;
    };
    const std::string classic = "--steps 20 --green discrete --gradient-order 2";
    const double coarse = errorWith(16, classic);
    const double fine = errorWith(32, classic);
    EXPECT_NEAR(coarse / fine, 4, 0.7);
    EXPECT_LT(errorWith(32, "--steps 20"), std::min(fine / 4, 0.005));
    for (const std::string flags : {"--integrator fastpm --steps 3",
                                    "--integrator leapfrog --step-spacing log-a --steps 100"}) {
        EXPECT_LT(errorWith(64, flags), 0.005) << flags;
    }
}

TEST_P(Cosmological, WithFixedAmplitudesTheFirstSpectrumIsTheInput) {
    constexpr int perSide = 32;
    run("--model cosmological -n 32^3 --box 400 --steps 0 --set cosmology.fixed=true "
        "--snapshot-every none -o out");
    const LinearPower shape = eisensteinHuPower({0.31, 0.049, 0.677, 0.965});
    const double factor = square(0.81 / shape.sigma8() * background_.growth(0.02).first /
                                 background_.growth(1).first);
    std::map<int, std::pair<double, double>> sumAndCount;
    for (int n = 0; n < perSide * perSide * perSide; ++n) {
        const double k = norm(
            (Int3{n / perSide / perSide, n / perSide % perSide, n % perSide} - Int3{16, 16, 16})
                .as<double>());
        if (k < 1) continue;
        auto& [sum, count] = sumAndCount[static_cast<int>(k) - 1];
        sum += factor * shape(k * 2 * pi / 400);
        count += 1;
    }
    for (int bin = 0; bin < perSide / 4; ++bin) {
        const auto [sum, count] = sumAndCount[bin];
        EXPECT_NEAR(spectrumAt(49)[bin] / (sum / count), 1, 0.01) << bin;
        EXPECT_EQ(spectrumAt(49, "modes")[bin], count / 2);
    }
}

TEST_P(Cosmological, SmallPerturbationsGrowAsTheGrowthFactor) {
    expectLinearGrowth(32, 10);
    expectLinearGrowth(32, 100);
    expectLinearGrowth(28, 10);  // No size that suits the FFT is twice this.
}

TEST_P(Cosmological, SmallPerturbationsGrowAsTheGrowthFactorAtFullSize) {
    if (isTooLongHere()) GTEST_SKIP() << howToRunLongTests;
    expectLinearGrowth(128, 10);
    expectLinearGrowth(128, 100);
}

TEST_P(Cosmological, ASeedGivesTheSameModesAtEveryResolutionAndAPairTheOpposite) {
    const std::string zeldovich = "--set cosmology.lpt_order=1 ";
    const auto coarse = displacementsOf(make(8, zeldovich), 8);
    const auto fine = displacementsOf(make(15, zeldovich), 15);
    const auto paired = displacementsOf(make(8, zeldovich + "--set cosmology.paired=true"), 8);
    const auto other = displacementsOf(make(8, zeldovich + "--seed 2"), 8);
    for (const Int3 wave : {Int3{1, 0, 0}, Int3{-2, 3, 0}, Int3{0, -1, 2}}) {
        const std::complex<double> mode = modeOf(coarse, 8, wave);
        // Single precision holds a position to 1e-4 of a displacement.
        EXPECT_LT(std::abs(modeOf(fine, 15, wave) / mode - 1.0), 1e-3);
        EXPECT_LT(std::abs(modeOf(paired, 8, wave) / mode + 1.0), 1e-3);
        EXPECT_GT(std::abs(modeOf(other, 8, wave) / mode - 1.0), 0.05);
    }
}

TEST_P(Cosmological, FreeAmplitudesAreRayleighDistributed) {
    const auto free = displacementsOf(make(12, "--set cosmology.lpt_order=1"), 12);
    const auto fixed =
        displacementsOf(make(12, "--set cosmology.lpt_order=1 --set cosmology.fixed=true"), 12);
    double mean = 0;
    double meanSquare = 0;
    for (int n = 0; n < 605; ++n) {
        const Int3 wave{n / 55 - 5, n / 5 % 11 - 5, n % 5 + 1};
        const double ratio = std::norm(modeOf(free, 12, wave) / modeOf(fixed, 12, wave));
        mean += ratio / 605;
        meanSquare += ratio * ratio / 605;
    }
    // An exponential distribution, within three standard errors.
    EXPECT_NEAR(mean, 1, 0.12);
    EXPECT_NEAR(meanSquare, 2, 0.55);
}

/// Gravity itself makes the second order, so a run from early on must arrive at it.
TEST_P(Cosmological, SecondOrderDisplacementsAreThoseThatGravityMakes) {
    std::string table;
    for (const double k : {0.001, 0.09, 0.1, 10.0})
        table += fmt::format("{} {}\n", k, k < 0.095 ? 1e4 : 1e-20);
    writeFile("pk.txt", table);
    const std::string model =
        "--set cosmology.power_spectrum=pk.txt --set cosmology.omega_matter=0.31 --set "
        "cosmology.sigma8=0.3 ";
    const auto at = [&](const std::string& flags) {
        return make(32, model + "--set cosmology.start_redshift=2 " + flags);
    };
    const Snapshot first = at("--set cosmology.lpt_order=1");
    const Snapshot second = at("");
    run("--model cosmological -n 32^3 --box 100 --mesh 32 --assignment tsc --steps 10 --integrator "
        "fastpm --step-spacing log-a --z-end 2 --redshifts 2 -o out " +
        model);
    const Snapshot evolved = readParticleFile("out/snapshot_0001.hdf5").snapshot;
    const auto truth = displacementsOf(evolved, 32);
    // What is left is the third order, and the mesh's error.
    EXPECT_LT(relativeError(displacementsOf(second, 32), truth),
              0.25 * relativeError(displacementsOf(first, 32), truth));
    EXPECT_LT(relativeError(particlesOf(second).velocity, particlesOf(evolved).velocity),
              0.25 * relativeError(particlesOf(first).velocity, particlesOf(evolved).velocity));
}

TEST_P(Cosmological, TheEstimatorAgreesWithASumOverTheParticles) {
    const std::vector<Body> bodies = clumpyBodies(300, 4);
    writeSnapshot("clumps.hdf5", snapshotOf(bodies));
    run("analyze clumps.hdf5 --power --mesh 16,20,18 -o power.csv");
    double mass = 0;
    double squares = 0;
    for (const Body& body : bodies) {
        mass += body.mass;
        squares += square(body.mass);
    }
    std::array<std::array<double, 3>, 14> sums{};
    for (int n = 0; n < 15 * 15 * 15; ++n) {
        const Vec3d wave = Int3{n / 225 - 7, n / 15 % 15 - 7, n % 15 - 7}.as<double>();
        std::complex<double> mode;
        for (const Body& body : bodies)
            mode += std::polar(body.mass / mass, 2 * pi / box * dot(wave, body.position));
        auto& [k, power, count] = sums[static_cast<std::size_t>(norm(wave))];
        k += 2 * pi / box * norm(wave);
        power += std::pow(box, 3) * std::norm(mode);
        count += 1;
    }
    ASSERT_EQ(csvColumn("power.csv", "k").size(), 7);
    for (std::size_t bin = 0; bin < 7; ++bin) {
        const auto [k, power, count] = sums[bin + 1];
        EXPECT_NEAR(csvColumn("power.csv", "k")[bin], k / count, 1e-5);
        // Up to the Nyquist frequency. Without interlacing, aliases would add tens of per cent.
        EXPECT_NEAR(csvColumn("power.csv", "power")[bin] / (power / count), 1, 0.005);
    }
    EXPECT_NEAR(csvColumn("power.csv", "shot_noise")[0], std::pow(box, 3) * squares / square(mass),
                1e-5);
}

TEST_P(Cosmological, TheLayzerIrvineBalanceHoldsWhileTheEnergyDoesNot) {
    run("--model cosmological -n 32^3 --box 50 --diagnostics-every 5 --snapshot-every none -o out");
    // The force is not quite the gradient of the energy within a cell or two. A wrong power of a
    // would be off by tens of per cent.
    for (const double error : csvColumn("out/diagnostics.csv", "layzer_irvine"))
        EXPECT_LT(std::abs(error), 0.03);
    const auto total = csvColumn("out/diagnostics.csv", "total");
    EXPECT_GT(total.back() / total.front(), 20);
}

TEST_P(Cosmological, TheSolversEnergyIsThatOfTheParticles) {
    for (const Int3 cells : {Int3{16, 12, 10}, Int3{13, 9, 11}}) {
        const Dynamics dynamics = makeDynamics(
            device(), PmConfig{.cells = cells, .box = box, .green = GreenKind::Compensated},
            snapshotOf(clumpyBodies(500, 2)));
        EXPECT_NEAR(dynamics.periodicMesh->energy() / dynamics.integrator->conserved().potential, 1,
                    1e-5);
    }
}

TEST_P(Cosmological, ARunResumesRepeatsAndStartsFromItsOwnFileToTheSameBytes) {
    writeFile("run.yaml", R"(model: cosmological
particles: 12^3
cosmology: {w0: -0.9, wa: -0.2}
gravity: {box: 50}
time: {steps: 12, spacing: log-a}
output: {redshifts: [3, 1]}
)");
    run("-c run.yaml -o whole");
    EXPECT_EQ(hdf5Attribute("whole/snapshot_0002.hdf5", "Header", "Redshift"), 1);
    std::filesystem::copy("whole", "cut");
    std::filesystem::remove("cut/snapshot_0002.hdf5");
    std::filesystem::remove("cut/snapshot_0003.hdf5");
    run("--resume cut");
    run("-c whole/config.yaml -o again --threads 1");
    for (const std::string name : {"/snapshot_0003.hdf5", "/power.csv", "/density_0003.png"}) {
        EXPECT_TRUE(contentsOf("cut" + name) == contentsOf("whole" + name)) << name;
        EXPECT_TRUE(contentsOf("again" + name) == contentsOf("whole" + name)) << name;
    }
    EXPECT_EQ(csvColumn("cut/diagnostics.csv", "layzer_irvine"),
              csvColumn("whole/diagnostics.csv", "layzer_irvine"));

    run("ic run.yaml -o ic.hdf5");
    run("-f ic.hdf5 --steps 12 --step-spacing log-a --redshifts 3,1 --kernel pm4 --power false -o "
        "file");
    EXPECT_EQ(hdf5Dataset("file/snapshot_0003.hdf5", "PartType1/Velocities"),
              hdf5Dataset("whole/snapshot_0003.hdf5", "PartType1/Velocities"));

    run("-c run.yaml --z-end 1 -o early");
    run("--resume early --z-end 0");
    EXPECT_EQ(hdf5Attribute("early/snapshot_0003.hdf5", "Header", "Time"), 1);

    run("-c run.yaml --snapshot-every none -o out");
    EXPECT_THAT(filesIn("out"),
                ElementsAre("config.yaml", "diagnostics.csv", "power.csv", "timings.csv"));
    EXPECT_EQ(contentsOf("out/power.csv"), contentsOf("whole/power.csv"));
    run("analyze whole/snapshot_0003.hdf5 -o analyzed.csv");
    EXPECT_EQ(csvColumn("analyzed.csv", "power"), spectrumAt(0));
}

TEST_P(Cosmological, TheMeshSuitsTheLatticeAndFlagsOverrideASavedStep) {
    using testing::HasSubstr;
    const std::string model =
        "--model cosmological -n 14^3 --box 100 --snapshot-every none -o out --overwrite ";
    EXPECT_THAT(run(model + "--steps 0 --mesh 56"),
                testing::AllOf(HasSubstr("tsc assignment, differences of order 4\n"),
                               HasSubstr("feels the lattice")));
    EXPECT_THAT(run(model + "--steps 4"), HasSubstr("28 x 28 x 28, cic"));
    EXPECT_THAT(run("-c out/config.yaml --steps 3 --set cosmology.omega_matter=0.25 -o other"),
                testing::AllOf(HasSubstr("3 steps"), HasSubstr("Omega_Lambda 0.75")));

    Snapshot twice = make(8);
    auto& particles = std::get<Particles<float>>(twice.particles);
    for (float& mass : particles.mass) mass /= 2;
    for (std::size_t i = 0; i < 512; ++i) {
        particles.mass.push_back(particles.mass[i]);
        particles.position.push_back(particles.position[i] + Vec3f{6.25, 6.25, 6.25});
        particles.velocity.push_back(particles.velocity[i]);
    }
    twice.ids.clear();
    twice.countByType[haloType] = 1024;
    writeSnapshot("twice.gadget", twice);
    EXPECT_THAT(run("-f twice.gadget --steps 0"), HasSubstr("16 x 16 x 16"));
}

TEST_P(Cosmological, ATableNeedReachOnlyTheLatticeAndIsNoTransferFunction) {
    const auto writeTable = [](const std::string& name, double mostK, double amplitude,
                               double index) {
        std::string table;
        for (int n = 0; 1e-5 * std::pow(1.05, n) < mostK; ++n) {
            const double k = 1e-5 * std::pow(1.05, n);
            table += fmt::format(
                "{} {}\n", k,
                amplitude * std::pow(k, index) / std::pow(1 + std::pow(k / 0.025, 1.5), 2.1));
        }
        writeFile(name, table);
    };
    writeTable("long.txt", 100, 3e6, 1);
    writeTable("short.txt", 1.1, 3e6, 1);
    writeTable("transfer.txt", 100, 2e7, 0);
    const std::string model =
        "--model cosmological -n 8^3 --box 100 --steps 0 --set cosmology.omega_matter=0.3 "
        "--set cosmology.sigma8=0.8 --set cosmology.power_spectrum=";
    run(model + "long.txt -o long");
    run(model + "short.txt -o short");
    // Without the tail beyond the table, sigma_8 would be 0.2% low.
    EXPECT_LT(relativeError(hdf5Dataset("short/snapshot_0000.hdf5", "PartType1/Velocities"),
                            hdf5Dataset("long/snapshot_0000.hdf5", "PartType1/Velocities")),
              5e-4);
    writeTable("rising.txt", 100, 2e7, 3.3);
    for (const std::string name : {"transfer.txt", "rising.txt"})
        expectRefusal(on(model + name), {name, "transfer function"});
}

TEST_P(Cosmological, WhatWouldBeWrongOrIgnoredIsRefused) {
    const std::string model = "--model cosmological -n 8^3 --box 50 ";
    expectRefusal(on("--model cosmological -n 128 --box 50"), {"cubic lattice", "-n 128^3"});
    expectRefusal(on(model + "--t-end 1"), {"--z-end"});
    expectRefusal(on(model + "--z-end 60"), {"starts at z = 49"});
    expectRefusal(on(model + "--method direct"), {"periodic mesh"});
    expectRefusal(on(model + "--steps 5 --dt 0.1"), {"time.dt and time.steps"});
    expectRefusal(on("--model plummer -n 9 --redshifts 1"), {"output.redshifts", "cosmological"});

    writeFile("short.txt", "0.001 100\n0.5 100\n");
    writeFile("early.txt", "0.001 0.1\n5 0.1\n");
    expectRefusal(on(model + "--set cosmology.power_spectrum=short.txt"), {"omega_matter"});
    const std::string table =
        model + "--set cosmology.omega_matter=0.3 --set cosmology.power_spectrum=";
    expectRefusal(on(table + "short.txt"), {"short.txt", "covers k from 0.001 to 0.5"});
    expectRefusal(on(table + "early.txt"), {"early.txt", "table_redshift"});

    Snapshot light = make(4);
    light.cosmology.value().omegaMatter = 0.35;
    writeSnapshot("light.hdf5", light);
    expectRefusal(on("-f light.hdf5"), {"Omega0 = 0.31", "0.35"});
    expectRefusal(on("-f ic.hdf5 --set cosmology.sigma8=1"), {"cosmology.sigma8", "Drop it"});
    expectRefusal(on("-f ic.hdf5 --box 90"), {"--box"});
}

PMSIM_ON_EACH_DEVICE(Cosmological);

}  // namespace
}  // namespace pmsim::test
