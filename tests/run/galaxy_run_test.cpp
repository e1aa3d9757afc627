// Whole galaxies at full size. They take seconds on a GPU, and up to an hour on a small CPU.
#include <fmt/ranges.h>

#include <complex>
#include <numbers>
#include <numeric>

#include "backend/reduction.hpp"
#include "observe/sample.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

class LongRuns : public CommandsOnEachDevice {
protected:
    void SetUp() override {
        if (isTooLongHere()) GTEST_SKIP() << howToRunLongTests;
        CommandsOnEachDevice::SetUp();
    }

    static void runExample(const std::string& name, const std::string& flags) {
        linkExamples();
        run(fmt::format("-c config/{}.yaml -o out {}", name, flags));
    }

    static void record(const std::string& name, double value) {
        fmt::print("{} = {:.4g}\n", name, value);
    }
};

/// The most by which any of the `values` departs from `expected`, relative to it. A NaN wins.
double worstDeparture(const std::vector<double>& values, double expected) {
    EXPECT_GE(values.size(), 2);
    double worst = 0;
    for (const double value : values) worst = Largest{}(worst, std::abs(value / expected - 1));
    return worst;
}

TEST_P(LongRuns, APlummerSphereKeepsItsRadiiForTenCrossingTimes) {
    // A crossing time is G M^(5/2) / (2 |E|)^(3/2) = 6.26.
    for (const std::string meshes : {"--levels 1 --mesh 256 --box 20", "--levels auto"}) {
        run("--model plummer -n 1e6 --t-end 62.6 --snapshot-every none -o out --overwrite " +
            meshes);
        EXPECT_LT(csvColumn("out/diagnostics.csv", "cell").back(), 0.08);
        for (const std::string name : {"r10", "r50", "r90"}) {
            const auto radii = csvColumn("out/diagnostics.csv", name);
            const double change = worstDeparture(radii, radii.at(0));
            record(name, change);
            EXPECT_LT(change, 0.03) << meshes;
        }
    }
}

/// Between the middles of the two discs, which fill one half each of their type.
double separationIn(const std::string& snapshot) {
    const auto xyz = hdf5Dataset(snapshot, "PartType2/Coordinates");
    const std::size_t half = xyz.size() / 2;
    Vec3d separation{};
    for (int axis = 0; axis < 3; ++axis) {
        std::array<std::vector<double>, 2> values;
        for (std::size_t i = axis; i < xyz.size(); i += 3) values.at(i / half).push_back(xyz[i]);
        separation[axis] = quantile(values[0], 0.5) - quantile(values[1], 0.5);
    }
    return norm(separation);
}

TEST_P(LongRuns, TwoGalaxiesCollideAsTheyDoByDirectSummation) {
    const auto file = referenceFile("galaxy_littleendian.dat");
    if (!std::filesystem::exists(file)) GTEST_SKIP() << "No " << file;
    std::filesystem::copy(file, "galaxies.dat");
    constexpr int outputs = 60;
    std::vector<double> times;
    for (int n = 1; n <= outputs; ++n) times.push_back(n / 20.0);
    for (const std::string method : {"pm", "direct"}) {
        run(
            fmt::format("-f galaxies.dat --units galactic --softening 1kpc --t-end 3 --set "
                        "output.times={} --method {} -o {}",
                        fmt::join(times, ","), method, method));
    }

    std::vector<double> exact;
    double worst = 0;
    int passages = 0;
    for (int n = 0; n <= outputs; ++n) {
        exact.push_back(separationIn(fmt::format("direct/snapshot_{:04}.hdf5", n)));
        worst = Largest{}(
            worst, std::abs(separationIn(fmt::format("pm/snapshot_{:04}.hdf5", n)) - exact[n]));
        passages += n >= 2 && exact[n - 1] < std::min(exact[n - 2], exact[n]) ? 1 : 0;
    }
    EXPECT_GE(passages, 2);
    record("separation", worst / exact.front());
    // The meshes reach 0.2%. The rest is room for another device's rounding, which chaos magnifies.
    EXPECT_LT(worst, 0.005 * exact.front());
    const auto energy = csvColumn("pm/diagnostics.csv", "total");
    ASSERT_THAT(energy, testing::Each(testing::Lt(0)));  // The extremes would hide a NaN.
    const auto [least, most] = std::ranges::minmax(energy);
    record("energy", (least - most) / energy.front());
    EXPECT_LT(most - least, 0.005 * std::abs(energy.front()));
}

/// The slope of the least-squares line.
double slopeOf(const std::vector<double>& x, const std::vector<double>& y) {
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
    double covariance = 0;
    double variance = 0;
    for (std::size_t n = 0; n < x.size(); ++n) {
        covariance += (x[n] - mean) * y[n];
        variance += (x[n] - mean) * (x[n] - mean);
    }
    return covariance / variance;
}

TEST_P(LongRuns, TheStableDiscKeepsItsScaleLengthAndThickness) {
    // A rotation takes 200 Myr at 2.2 scale lengths, and the run lasts 500.
    runExample("stable-disc", "");
    std::vector<double> lengths;
    std::vector<double> thicknesses;
    for (int index = 0; index <= 5; ++index) {
        mustRun(fmt::format(
            "analyze out/snapshot_{:04}.hdf5 --range 0,12 --bins 12 -o disc.csv --overwrite",
            index));
        std::vector<double> logDensity = csvColumn("disc.csv", "surface_density");
        for (double& value : logDensity) value = std::log(value);
        lengths.push_back(-1 / slopeOf(csvColumn("disc.csv", "radius"), logDensity));
        std::ranges::copy(csvColumn("disc.csv", "thickness"), std::back_inserter(thicknesses));
    }
    const double lengthChange = worstDeparture(lengths, 3);
    const double thicknessChange =
        worstDeparture(thicknesses, 0.6 * std::numbers::pi / std::sqrt(12));
    record("scale length", lengthChange);
    record("thickness", thicknessChange);
    // Runs reach 1.2% and 12%.
    EXPECT_LT(lengthChange, 0.025);
    EXPECT_LT(thicknessChange, 0.15);
}

/// Of the m = 2 moment of the disc within 4 kpc of its median, straight from the file.
double barAngleIn(const std::string& snapshot) {
    const auto xyz = hdf5Dataset(snapshot, "PartType2/Coordinates");
    std::array<double, 2> centre{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        std::vector<double> values;
        for (std::size_t i = axis; i < xyz.size(); i += 3) values.push_back(xyz[i]);
        std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
        centre[axis] = values[values.size() / 2];
    }
    std::complex<double> moment;
    for (std::size_t i = 0; i < xyz.size(); i += 3) {
        const std::complex place(xyz[i] - centre[0], xyz[i + 1] - centre[1]);
        if (std::abs(place) < 4) moment += std::polar(1.0, 2 * std::arg(place));
    }
    return std::arg(moment) / 2;
}

TEST_P(LongRuns, TheMilkyWayFormsABarWhosePatternSpeedIsThatOfItsSnapshots) {
    runExample("milky-way", "--snapshot-every 3Gyr --frame-every none");
    EXPECT_LT(csvColumn("out/diagnostics.csv", "a2").front(), 0.01);
    EXPECT_GT(csvColumn("out/diagnostics.csv", "a2").back(), 0.2);
    record("a2", csvColumn("out/diagnostics.csv", "a2").back());

    run("-f out/snapshot_0001.hdf5 --dt 0.5Myr --steps 400 --snapshot-every "
        "20Myr -o more");
    std::vector<double> times;
    std::vector<double> angles;
    for (int index = 0; index <= 10; ++index) {
        const std::string snapshot = fmt::format("more/snapshot_{:04}.hdf5", index);
        const double before = angles.empty() ? 0 : angles.back();
        times.push_back(hdf5Attribute(snapshot, "Header", "Time"));
        angles.push_back(before + std::remainder(barAngleIn(snapshot) - before, std::numbers::pi));
    }
    const auto speeds = csvColumn("more/diagnostics.csv", "pattern_speed");
    const double mean =
        std::accumulate(speeds.begin(), speeds.end(), 0.0) / static_cast<double>(speeds.size());
    record("pattern speed in the diagnostics", mean);
    record("pattern speed of the snapshots", slopeOf(times, angles));
    EXPECT_NEAR(mean / slopeOf(times, angles), 1, 0.02);
}

PMSIM_ON_EACH_DEVICE(LongRuns);

}  // namespace
}  // namespace pmsim::test
