// The expansion, the growth, the step factors and the linear spectrum, against independent answers.
#include "cosmology/background.hpp"

#include <gtest/gtest.h>

#include <boost/math/quadrature/gauss.hpp>

#include "core/error.hpp"
#include "cosmology/comoving_step.hpp"
#include "io/file.hpp"
#include "io/table/power_table.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

Background backgroundOf(const Cosmology& cosmology) {
    return {cosmology, Units::cosmological()};
}

TEST(Background, EinsteinDeSitterGrowsAsTheScaleFactor) {
    const Background background = backgroundOf({1, 0, 0.7});
    for (const double a : {0.001, 0.37, 1.0}) {
        const Growth growth = background.growth(a);
        EXPECT_NEAR(growth.first / a, 1, 1e-8);
        EXPECT_NEAR(growth.firstRate / a, 1, 1e-8);
        EXPECT_NEAR(growth.second / (a * a), -3.0 / 7, 1e-8);
        EXPECT_NEAR(background.hubbleRate(a) * std::pow(a, 1.5), 100, 1e-10);
    }
    EXPECT_NEAR(background.meanDensity(), 27.7537, 1e-3);  // The critical density.
}

TEST(Background, WithCurvatureAndLambdaTheGrowthIsHeathsIntegral) {
    for (const auto& [matter, lambda] : {std::pair(0.31, 0.69), {0.3, 0.0}, {0.5, 0.8}}) {
        const auto expansion = [m = matter, l = lambda](double a) {
            return std::sqrt(m / (a * a * a) + (1 - m - l) / (a * a) + l);
        };
        const Background background = backgroundOf({matter, lambda, 0.7});
        for (const double a : {0.1, 1.0}) {
            // In terms of sqrt(a) the integrand is smooth.
            const double integral = boost::math::quadrature::gauss<double, 30>::integrate(
                [&](double root) {
                    return 2 * root / std::pow(root * root * expansion(root * root), 3);
                },
                0.0, std::sqrt(a));
            // Curvature is already 2e-5 of the matter where the growth is started.
            EXPECT_NEAR(background.growth(a).first / (2.5 * matter * expansion(a) * integral), 1,
                        3e-5);
        }
    }
    // Bouchet's fit, which is good to a few parts in a thousand.
    const Growth today = backgroundOf({0.31, 0.69, 0.7}).growth(1);
    EXPECT_NEAR(today.second / square(today.first), -3.0 / 7 * std::pow(0.31, -1.0 / 143), 1e-3);
}

TEST(Background, DarkEnergyGrowsAsLindersIndexSays) {
    for (const auto& [w0, wa] : {std::pair(-0.8, 0.0), {-1.2, 0.0}, {-0.8, -0.7}}) {
        const Background background = backgroundOf({0.3, 0.7, 0.7, w0, wa});
        const double dark = 0.7 * std::pow(2, 3 * (1 + w0 + wa)) * std::exp(-1.5 * wa);
        EXPECT_NEAR(background.hubbleRate(0.5), 100 * std::sqrt(2.4 + dark), 1e-9);
        // The fit is good to about 0.3%, and these rates differ from Lambda's by 2 to 4%.
        const double index = 0.55 + (w0 + wa / 2 > -1 ? 0.05 : 0.02) * (1 + w0 + wa / 2);
        EXPECT_NEAR(background.growth(0.5).firstRate / background.growth(0.5).first,
                    std::pow(2.4 / (2.4 + dark), index), 0.003);
    }
    EXPECT_THROW(backgroundOf({0.05, 2, 0.7}), InputError);
    EXPECT_THROW(backgroundOf({0.3, 0.7, 0.7, -0.5, 0.6}), InputError);
}

/// The relative errors at a = 1 in the first- and second-order displacements of a perturbation.
std::pair<double, double> errorsOf(ComovingScheme integrator, int steps) {
    const Background background = backgroundOf({0.31, 0.69, 0.7, -0.9, 0.1});
    constexpr double start = 0.2;
    const Growth first = background.growth(start);
    Vec3d x{first.first, first.second, 0};
    Vec3d v = Vec3d{first.firstRate, first.secondRate, 0} * background.velocityPerRate(start);
    const auto pull = [&] {
        return Vec3d{x.x, x.y - x.x * x.x, 0} * background.pullPerDisplacement();
    };
    for (int n = 0; n < steps; ++n) {
        const StepFactors step =
            comovingStep(background, integrator, std::lerp(start, 1, 1.0 * n / steps),
                         std::lerp(start, 1, (n + 1.0) / steps));
        v = Leap<double>{step.openingKick}.kick(v, pull());
        x += v * step.drift;
        v = Leap<double>{step.closingKick}.kick(v, pull());
    }
    const Growth last = background.growth(1);
    const double rate = v.x / background.velocityPerRate(1);
    return {std::hypot(x.x / last.first - 1, rate / last.firstRate - 1),
            std::abs(x.y / last.second - 1)};
}

TEST(ComovingStep, EachIntegratorIsExactWhereItClaimsAndOfSecondOrderElsewhere) {
    EXPECT_LT(errorsOf(ComovingScheme::BullFrog, 4).first, 1e-8);
    EXPECT_LT(errorsOf(ComovingScheme::BullFrog, 4).second, 1e-8);
    EXPECT_LT(errorsOf(ComovingScheme::FastPm, 1).first, 1e-8);
    EXPECT_NEAR(
        errorsOf(ComovingScheme::FastPm, 50).second / errorsOf(ComovingScheme::FastPm, 100).second,
        4, 0.1);
    EXPECT_NEAR(errorsOf(ComovingScheme::Leapfrog, 50).first /
                    errorsOf(ComovingScheme::Leapfrog, 100).first,
                4, 0.1);
}

TEST(LinearPower, TheCambTableHasItsSigma8) {
    const auto path = referenceFile("camb_matterpower_z0.dat");
    if (!std::filesystem::exists(path)) GTEST_SKIP() << "No " << path;
    EXPECT_NEAR(LinearPower(readPowerTable(path).samples).sigma8(), 0.8159, 0.0001);
}

TEST(LinearPower, TheEisensteinHuFitIsWithinFourPerCentOfCamb) {
    // CAMB 2.0.5, with no neutrino mass, scaled to sigma_8 = 0.81.
    const std::vector<PowerSample> camb{{0.003, 10044}, {0.02, 23934}, {0.045, 13402},
                                        {0.07, 9558.3}, {0.1, 5425.8}, {0.13, 4028.1},
                                        {0.3, 873.52},  {1, 67.04},    {5, 1.32}};
    const LinearPower fit = eisensteinHuPower({0.31, 0.049, 0.677, 0.965});
    for (const auto& [k, power] : camb)
        EXPECT_NEAR(fit(k) * square(0.81 / fit.sigma8()) / power, 1, 0.04) << k;
}

TEST(PowerTable, ReadsWhatCambClassAndSpreadsheetsWrite) {
    const Workspace workspace;
    const auto read = [](const std::string& text) {
        writeFile("pk.txt", text);
        return readPowerTable("pk.txt");
    };
    for (const std::string text : {"#  k/h  P\n 1.0E-02 4.0E+03\n 1.0E+00 5.0E+01\n",
                                   "\xEF\xBB\xBFk,P\r\n0.01,4000\r\n\r\n1,50\r\n",
                                   "Planck 2018, z = 0\n1;50\n0.01;4e3", "0.01\t4000\r1\t50\r"}) {
        const PowerTable table = read(text);
        ASSERT_EQ(table.samples.size(), 2) << text;
        EXPECT_NEAR(LinearPower(table.samples)(0.1), std::sqrt(4000 * 50), 1e-9) << text;
    }
    EXPECT_EQ(read("# Matter power spectrum P(k) at redshift z=49\n1 2\n3 4").redshift, 49);
    for (const std::string text :
         {"1 2 3\n4 5 6", "0,01 4000\n1 50", "1 2\n1 3", "-2 3.6\n0 1.7", "1 2\n3 nan",
          "# k [1/Mpc]\n1 2\n3 4", "k [Mpc^-1]\n1 2\n3 4", "1 2"}) {
        EXPECT_THROW(read(text), InputError) << text;
    }
}

}  // namespace
}  // namespace pmsim::test
