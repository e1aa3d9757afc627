// NEMO, NumPy and Tipsy, in files that these tests lay out themselves.
#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class OtherFormats : public testing::Test {
protected:
    static ParticleInput expectTheTwoBodies(const std::string& bytes,
                                            const ReadOptions& options = {}) {
        writeFile("file", bytes);
        ParticleInput file = readParticleFile("file", options);
        Snapshot snapshot = file.snapshot;
        snapshot.setPrecision(Precision::Single);
        EXPECT_TRUE(sameState(
            snapshot, snapshotOf({{0.25, {1, -2, 3}, {4, 5, -6}}, {2, {-7, 8, 9}, {0, -1, 2}}})));
        EXPECT_THAT(particlesOf(snapshot).mass, ElementsAre(0.25, 2));
        return file;
    }

    static void expectRefused(const std::string& bytes, const std::vector<std::string>& phrases) {
        writeFile("file", bytes);
        expectRefusal("info file", phrases);
    }

private:
    Workspace workspace_;
};

struct Nemo {
    bool bigEndian = false;
    bool wide = false;

    [[nodiscard]] std::string item(char type, const std::string& tag, std::vector<int> shape = {},
                                   const std::string& data = "") const {
        const std::uint16_t magic = shape.empty() ? 0x0992 : 0x0B92;
        if (!shape.empty()) shape.push_back(0);
        return bytesOf<std::uint16_t>({magic}, bigEndian) + type + '\0' +
               (tag.empty() ? "" : tag + '\0') + bytesOf(shape, bigEndian) + data;
    }
    [[nodiscard]] std::string reals(const std::string& tag, const std::vector<int>& shape,
                                    const std::vector<double>& numbers) const {
        return wide ? item('d', tag, shape, bytesOf(numbers, bigEndian))
                    : item('f', tag, shape,
                           bytesOf(std::vector<float>(numbers.begin(), numbers.end()), bigEndian));
    }
    [[nodiscard]] std::string set(const std::string& tag, const std::string& contents) const {
        return item('(', tag) + contents + item(')', "");
    }
    [[nodiscard]] std::string snapshot(double time, const std::string& contents) const {
        return set("SnapShot",
                   set("Parameters", item('i', "Nobj", {}, bytesOf<int>({2}, bigEndian)) +
                                         reals("Time", {}, {time})) +
                       contents);
    }
    [[nodiscard]] std::string masses() const { return reals("Mass", {2}, {0.25, 2}); }
    [[nodiscard]] std::string positions() const {
        return reals("Position", {2, 3}, {1, -2, 3, -7, 8, 9});
    }
    [[nodiscard]] std::string phaseSpace() const {
        return reals("PhaseSpace", {2, 2, 3}, {1, -2, 3, 4, 5, -6, -7, 8, 9, 0, -1, 2});
    }
};

TEST_F(OtherFormats, NemoIsReadInEveryDialect) {
    for (int dialect = 0; dialect < 16; ++dialect) {
        SCOPED_TRACE(dialect);
        const Nemo nemo{.bigEndian = (dialect & 1) != 0, .wide = (dialect & 2) != 0};
        const std::string history =
            (dialect & 4) != 0 ? nemo.item('c', "History", {10}, "mkplummer\0"s) : "";
        const std::string vectors =
            (dialect & 8) != 0
                ? nemo.phaseSpace()
                : nemo.positions() + nemo.reals("Velocity", {2, 3}, {4, 5, -6, 0, -1, 2});
        std::string particles = vectors + nemo.masses();
        particles += nemo.item('i', "Key", {2}, bytesOf<int>({7, 3}, nemo.bigEndian));
        const Snapshot snapshot =
            expectTheTwoBodies(history + nemo.snapshot(1.5, nemo.set("Particles", particles)))
                .snapshot;
        EXPECT_EQ(snapshot.precision(), nemo.wide ? Precision::Double : Precision::Single);
        EXPECT_EQ(snapshot.time, 1.5);
        EXPECT_THAT(snapshot.ids, ElementsAre(7, 3));
    }
}

TEST_F(OtherFormats, OfNemosSnapshotsTheFirstWithParticlesIsRead) {
    const Nemo nemo;
    const ParticleInput file = expectTheTwoBodies(
        nemo.snapshot(0, nemo.set("Diagnostics", nemo.reals("Energy", {3}, {1, 2, 3}))) +
        nemo.snapshot(1, nemo.set("Particles", nemo.masses() + nemo.phaseSpace())) +
        nemo.snapshot(2,
                      nemo.set("Particles", nemo.reals("Mass", {2}, {1, 1}) + nemo.phaseSpace())));
    EXPECT_EQ(file.snapshot.time, 1);
    EXPECT_THAT(file.notes, Contains(HasSubstr("2 snapshots")));
}

TEST_F(OtherFormats, NemoWithoutWhatARunNeedsIsRefused) {
    const Nemo nemo;
    const auto with = [&](const std::string& arrays) {
        return nemo.snapshot(0, nemo.set("Particles", arrays));
    };
    expectRefused(with(nemo.masses() + nemo.positions()), {"no Velocity"});
    expectRefused(with(nemo.phaseSpace()), {"no Mass"});
    expectRefused(with(nemo.reals("Mass", {1}, {1}) + nemo.phaseSpace()), {"Mass", "shape"});
    expectRefused(with(nemo.item('i', "CoordSystem", {}, bytesOf<int>({0x20302})) + nemo.masses() +
                       nemo.phaseSpace()),
                  {"Cartesian"});
    expectRefused(nemo.set("Image", ""), {"no SnapShot"});
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortranOrder = false) {
    const std::string header =
        fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}  \n", type,
                    fortranOrder ? "True" : "False", shape);
    return "\x93NUMPY\1\0"s + bytesOf<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) +
           header + data;
}

TEST_F(OtherFormats, NumpyArraysAreTables) {
    const std::vector<double> rows{0.25, 1, -2, 3, 4, 5, -6, 2, -7, 8, 9, 0, -1, 2};
    expectTheTwoBodies(npy("'<f8'", "2, 7", bytesOf(rows)));
    expectTheTwoBodies(npy("'>f4'", "2, 7",
                           bytesOf<float>({0.25, 2, 1, -7, -2, 8, 3, 9, 4, 0, 5, -1, -6, 2}, true),
                           true));

    const std::string massLast =
        npy("'<f8'", "2, 7", bytesOf<double>({1, -2, 3, 4, 5, -6, 0.25, -7, 8, 9, 0, -1, 2, 2}));
    expectRefused(massLast, {"--columns"});
    expectTheTwoBodies(massLast, {.columns = {"x", "y", "z", "vx", "vy", "vz", "m"}});

    const auto record = [](std::uint64_t id, const std::vector<float>& phase, double mass) {
        return bytesOf<std::uint64_t>({id}) + "Sun" + bytesOf(phase) +
               bytesOf<double>({mass}, true);
    };
    EXPECT_THAT(expectTheTwoBodies(npy("[('ID', '<u8'), ('name', '|S3'), ('pos', '<f4', (3,)), "
                                       "('vel', '<f4', (3,)), ('mass', '>f8')]",
                                       "2,",
                                       record(~0ULL, {1, -2, 3, 4, 5, -6}, 0.25) +
                                           record(4, {-7, 8, 9, 0, -1, 2}, 2)))
                    .snapshot.ids,
                ElementsAre(~0ULL, 4));

    expectRefused(npy("'<f8'", "3, 7", bytesOf(rows)), {"3 rows", "cut short"});
    expectRefused(npy("'<f8'", "2, 1, 7", bytesOf(rows)), {"shape (2,1,7)"});
    expectRefused(npy("'<c16'", "1, 7", bytesOf(rows)), {"not real numbers"});
    expectRefused(npy("'|O'", "2, 7", bytesOf(rows)), {"Python objects"});
    expectRefused(npy("'<f8'", "1, 7", bytesOf<double>({1, 2, NAN, 4, 5, 6, -7})),
                  {"element [0, 2]", "finite"});
}

TEST_F(OtherFormats, TipsyMayHaveDoublesAndItsEpsIsASplines) {
    const std::vector<std::vector<double>> bodies{{0.25, 1, -2, 3, 4, 5, -6},
                                                  {2, -7, 8, 9, 0, -1, 2}};
    for (const std::size_t doubles : {0, 3, 6}) {
        std::string file = bytesOf<double>({0}, true) + bytesOf<int>({2, 3, 0, 2, 0, 0}, true);
        for (const std::vector<double>& body : bodies) {
            for (std::size_t n = 0; n < body.size(); ++n) {
                file += n > 0 && n <= doubles ? bytesOf<double>({body[n]}, true)
                                              : bytesOf<float>({static_cast<float>(body[n])}, true);
            }
            file += bytesOf<float>({0.7F, 0}, true);
        }
        EXPECT_EQ(expectTheTwoBodies(file).snapshot.softening, Softening::of(0.5));
    }
    mustRun("convert file out.tipsy");
    EXPECT_TRUE(contentsOf("out.tipsy").ends_with(bytesOf<float>({0.7F, 0}, true)));
}

TEST_F(OtherFormats, ThoseThatWeDoNotReadAreNamed) {
    expectRefused("\x1f\x8b\x08\0\0\0\0\0"s, {"gzip", "Unpack"});
    expectRefused("PK\x03\x04\x14\0"s, {".npz"});
    expectRefused("SIMPLE  =                    T", {"FITS"});
    expectRefused(fortranRecord(bytesOf<int>({8})) + fortranRecord(bytesOf<int>({3})), {"RAMSES"});
    writeFile("file", "\1\2\3\4\5");
    EXPECT_THAT(pmsim("info file").errors,
                testing::AllOf(HasSubstr("is none of"), testing::Not(HasSubstr("UTF"))));
}

}  // namespace
}  // namespace pmsim::test
