#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/exact_sum.hpp"
#include "core/text.hpp"
#include "particles/mass_range.hpp"
#include "physics/mesh.hpp"

namespace pmsim {
namespace {

TEST(ExactSplitter, GivesTheSameAccurateSumInAnyOrder) {
    std::mt19937 engine(1);
    std::normal_distribution<double> normal;
    std::vector<double> terms(100'000);
    for (double& term : terms) term = normal(engine) * std::exp(3 * normal(engine));
    const long double accurate = std::accumulate(terms.begin(), terms.end(), 0.0L);

    const ExactSplitter splitter(1e12, std::ssize(terms));  // 1e5 times the sum of magnitudes.
    const auto sum = [&] {
        ExactSplitter::Parts total{};
        for (const double term : terms) {
            total.coarse += splitter.split(term).coarse;
            total.fine += splitter.split(term).fine;
        }
        return total.coarse + total.fine;
    };
    const double first = sum();
    EXPECT_NEAR(first / static_cast<double>(accurate), 1, 1e-14);  // A few double roundings.
    for (int shuffle = 0; shuffle < 5; ++shuffle) {
        std::ranges::shuffle(terms, engine);
        EXPECT_EQ(sum(), first);
    }
}

TEST(MeshGeometry, WrapsAnyFloatIntoTheBoxAndKeepsThoseInside) {
    std::mt19937 engine(2);
    for (const double side : {6.0, 1.0, 0.37, 1000.0}) {
        const PeriodicGeometry mesh = MeshGeometry::periodicBox({100, 100, 100}, side);
        const float highest = std::nextafter(mesh.side, 0.0F);
        EXPECT_EQ(mesh.wrap(highest), highest);
        for (int trial = 0; trial < 100'000; ++trial) {
            const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(engine()));
            const float image = mesh.wrap(x);
            ASSERT_TRUE(image >= 0 && image < mesh.side) << x;
            ASSERT_TRUE(image == x || x < 0 || x >= mesh.side || std::isnan(x)) << x;
        }
    }
}

TEST(MassQuantum, IsExactForEqualMassesAndNeverOverflows) {
    const std::vector<float> equal(1000, 0.3F);
    EXPECT_EQ(equal[0] / MassRange::of(std::span(equal)).quantum(), 0x1p22);

    const std::vector<float> extreme{1e20F, 1e-20F, 0};
    const auto range = MassRange::of(std::span(extreme));
    EXPECT_LT(range.total / range.quantum(), 0x1p63);
    EXPECT_GT(range.total / range.quantum(), 0x1p61);
}

TEST(ParseNumber, ReadsWhatPeopleAndFortranWrite) {
    EXPECT_EQ(parseNumber("1e-3"), 1e-3);
    EXPECT_EQ(parseNumber("1.0D-3"), 1e-3);
    EXPECT_EQ(parseNumber("+.5"), 0.5);
    for (const char* text : {"", "1,5", "1e", "1d", "1d2d3", "+-1", "0x10", "1 2", "1e999"}) {
        EXPECT_EQ(parseNumber(text), std::nullopt) << text;
    }
}

}  // namespace
}  // namespace pmsim
