#include <gtest/gtest.h>

#include <cstring>

#include "io/formats.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

TEST(Abin, HasTheDocumentedLayoutAndReadsBack) {
    const Workspace workspace;
    const Snapshot written =
        snapshotOf({{7, {1, 2, 3}, {-1, -2, -3}}, {8, {4, 5, 0}, {-4, -5, -6}}});
    writeSnapshot("two.a.bin", written);

    const std::string bytes = contentsOf("two.a.bin");
    ASSERT_EQ(bytes.size(), 4 + 28 * 2);
    EXPECT_EQ(bytes.substr(0, 4), std::string("\2\0\0\0", 4));
    std::vector<float> numbers(14);
    std::memcpy(numbers.data(), &bytes[4], bytes.size() - 4);
    EXPECT_EQ(numbers, (std::vector<float>{7, 8, 1, 2, 3, 4, 5, 0, -1, -2, -3, -4, -5, -6}));

    const Snapshot read = readParticleFile("two.a.bin").snapshot;
    EXPECT_TRUE(sameState(read, written));
    EXPECT_EQ(particlesOf(read).mass, particlesOf(written).mass);
    EXPECT_EQ(read.box, 6);
    EXPECT_EQ(read.units.value().gravitationalConstant, 1);
}

}  // namespace
}  // namespace pmsim::test
