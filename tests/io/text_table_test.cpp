#include <regex>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

class TextTable : public testing::Test {
protected:
    static ParticleInput read(const std::string& text, const ReadOptions& options = {}) {
        writeFile("table", text);
        return readParticleFile("table", options);
    }

    static void expectTheTwoBodies(const std::string& text, const ReadOptions& options = {}) {
        const Snapshot expected = snapshotOf(
            {{0.001, {1, -2, 3}, {4, 5, -6}}, {2, {-7, 8, 9.5}, {0, -1, 2}}}, Precision::Double);
        const Snapshot actual = read(text, options).snapshot;
        EXPECT_TRUE(sameState(actual, expected)) << text;
        EXPECT_THAT(std::get<Particles<double>>(actual.particles).mass,
                    testing::ElementsAre(0.001, 2))
            << text;
    }

    static void expectRefused(const std::string& text, const std::vector<std::string>& phrases) {
        writeFile("table", text);
        expectRefusal("info table", phrases);
    }

    static std::string replaced(const std::string& text, const std::string& pattern,
                                const std::string& by) {
        return std::regex_replace(text, std::regex(pattern), by);
    }

    const std::string rows_ = "0.001 1 -2 3 4 5 -6\n2 -7 8 9.5 0 -1 2\n";

private:
    Workspace workspace_;
};

TEST_F(TextTable, ReadsTheSameHoweverItWasSaved) {
    for (const std::string preamble :
         {"", "m x y z vx vy vz\n", "Mass X Y Z V_X V_Y V_Z\n", "# m x y z vx vy vz\n",
          "My 2 stars of 1987\n\nM X Y Z VX VY VZ\n", "% A comment\n2 0.5\n"}) {
        for (const std::string separator : {" ", "\t", ",", ", ", ";", "   "}) {
            for (const std::string lineEnd : {"\n", "\r\n", "\r", "\n\n"}) {
                const std::string text =
                    replaced(replaced(preamble + rows_, " ", separator), "\n", lineEnd);
                expectTheTwoBodies(text);
                expectTheTwoBodies("\xEF\xBB\xBF" + text);
            }
        }
    }
    expectTheTwoBodies("1.0D-3 +1 -2. 3 4 5 -6 # The first.\n  2 -7 8 .95d1 0 -1 2");
    expectTheTwoBodies(
        "\"m\",\"x\",\"y\",\"z\",\"vx\",\"vy\",\"vz\",,\n0.001,1,-2,3,4,5,-6,,\n,,,,,,,,\n\"2\",-7,"
        "8,9.5,0,-1,2,,\n");
}

TEST_F(TextTable, ColumnsComeFromAHeaderOrTheSettingInAnyOrder) {
    const std::string shuffled = "-6 5 4 Sun 3 -2 1 0.001\n2 -1 0 Earth 9.5 8 -7 2\n";
    expectTheTwoBodies("vz vy vx name z y x mass\n" + shuffled);
    expectTheTwoBodies(shuffled, {.columns = {"vz", "vy", "vx", "-", "z", "y", "x", "m"}});
    expectTheTwoBodies(
        ",m,x,y,z,vx,vy,vz\n0,0.001,1,-2,3,4,5,-6\n1,2,-7,8,9.5,0,-1,2\n");  // As pandas writes.
}

TEST_F(TextTable, KeepsIdsAndTheTime) {
    const Snapshot snapshot =
        read("2 0.5\n18446744073709551615 0.001 1 -2 3 4 5 -6\n4 2 -7 8 9.5 0 -1 2\n").snapshot;
    EXPECT_THAT(snapshot.ids, testing::ElementsAre(18446744073709551615U, 4));
    EXPECT_EQ(snapshot.time, 0.5);
}

TEST_F(TextTable, ThreeLinesOfNumbersMayComeFirst) {
    for (const std::string lines : {"0\n2\n0.5\n", "2\n3\n0.5\n"}) {
        expectTheTwoBodies(lines + rows_);
        EXPECT_EQ(read(lines + rows_).snapshot.time, 0.5);
    }
    expectRefused("2\n0.5\n0.01\n" + rows_, {"there are 2"});
}

TEST_F(TextTable, SeveralSnapshotsAreNotMergedIntoOne) {
    const std::string first = "4 1 0 0 0 0 0 0\n4 1 1 0 0 0 0 0\n";
    EXPECT_EQ(read("t m x y z vx vy vz\n" + first).snapshot.time, 4);
    for (const std::string name : {"Time", "step"}) {
        expectRefused(fmt::format("{} m x y z vx vy vz\n{}5 1 0 0 0 0 0 0\n", name, first),
                      {"line 4, column 1", "several snapshots"});
    }
    std::string unnamed;
    for (int row = 0; row < 3000; ++row)
        unnamed += fmt::format("{} 0.1 {} 0 0 0 0 -1\n", row / 1500, row);
    expectRefused(unnamed, {"line 1501", "several snapshots"});
}

TEST_F(TextTable, UnitsInAHeaderAreNotTakenForG1) {
    EXPECT_FALSE(read("# Units: pc, Msun, km/s\n" + rows_).snapshot.units);
    EXPECT_FALSE(read("m x y z vx vy vz\nMsun pc pc pc km/s km/s km/s\n" + rows_).snapshot.units);
    EXPECT_FALSE(read("m [Msun] x [pc] y [pc] z [pc] vx (km/s) vy (km/s) vz (km/s)\n" + rows_)
                     .snapshot.units);
}

TEST_F(TextTable, AmbiguousColumnsAreRefusedNamingTheSetting) {
    expectRefused("1 2 3 4 5 6\n", {"6 columns", "--columns"});
    expectRefused("-1 2 3 4 5 6 0.5\n1 3 2 4 5 6 0.5\n", {"--columns"});   // The mass is last.
    expectRefused("1 2 3 4 5 6 0.5\n2.5 3 2 4 5 6 0.5\n", {"--columns"});  // It may be.
    expectRefused("1 2 3 4 5 6 7 0.1\n1 3 2 4 5 6 7 0.1\n",
                  {"8 columns", "--columns"});  // A softening may follow.
    expectRefused("0 0 0 0 0 0 1\n1 0 0 0 1 0 0.001\n", {"--columns"});
    expectRefused("mass v1 v2 v3 x1 x2 x3\n" + rows_, {"line 1 may be a header", "--columns"});
    expectRefused("0 1 2 3 4 5 6\n" + rows_, {"line 1", "number the columns"});
    expectRefused("m x y z vx vy\n1 2 3 4 5 6\n", {"line 1", "no column for vz"});
    expectRefused("m x y z vx vy vz\n1 2 3 4 5 6 7 8\n", {"7 columns", "line 2 has 8"});
}

TEST_F(TextTable, ABadRowIsRefusedWithItsPlaceAndCause) {
    expectRefused(rows_ + "\n1 2 3 4 5 6\n", {"line 4", "6 columns"});
    expectRefused(rows_ + "1 2 three 4 5 6 7\n", {"line 3, column 3", "three"});
    expectRefused(rows_ + "1 2 3 nan 5 6 7\n", {"line 3, column 4"});
    expectRefused("m x y z vx vy vz\n" + rows_ + "-1 2 3 4 5 6 7\n", {"line 4", "negative mass"});
    expectRefused("m,x,y,z,vx,vy,vz\n1,2,,4,5,6,7\n", {"line 2, column 3", "Fill it in"});
    expectRefused("m;x;y;z;vx;vy;vz\n0,5;2;3;4;5;6;7\n", {"0,5", "decimal point"});
    expectRefused("0,5 1,5 2,5 3,5 4,5 5,5 -6,5\n", {"0,5", "decimal point"});
    expectRefused(rows_ + "#DIV/0! 2 3 4 5 6 7\n", {"line 3, column 1", "#DIV/0!"});
    expectRefused("2 0.0 0.05\n" + rows_, {"N and the time"});
    expectRefused("3 0.0\n" + rows_, {"3 particles", "there are 2"});
    expectRefused(std::string("\xFF\xFE"
                              "1\0 \0",
                              6),
                  {"UTF-8"});
    expectRefused("Only words\n", {"no row of numbers"});
}

TEST_F(TextTable, RowsAndLineNumbersHoldAcrossTheBlocksOfALargeFile) {
    constexpr int count = 120'000;
    std::string text = "m x y z vx vy vz\n";
    // Rows of 32 bytes end exactly on the edges of blocks, and comments then shift them.
    for (int row = 0; row < count; ++row)
        text += fmt::format("1 {:19} 0 0 0 0 0\n{}", row, row > 70'000 ? "#\n" : "");
    const Snapshot snapshot = read(text).snapshot;
    const auto& position = std::get<Particles<double>>(snapshot.particles).position;
    ASSERT_EQ(position.size(), count);
    for (int row = 0; row < count; ++row) ASSERT_EQ(position[row].x, row);

    expectRefused(text + "end\n", {fmt::format("line {} ", std::ranges::count(text, '\n') + 1)});
    expectRefused(text + std::string(3'000'000, '7'), {"longer than"});
}

}  // namespace
}  // namespace pmsim::test
