#include "io/formats.hpp"

#include <fstream>
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "io/file.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

class Formats : public testing::Test {
protected:
    /// Uses all that a snapshot can hold.
    static Snapshot rich(Precision precision) {
        std::vector<Body> bodies = clumpyBodies(5000, 1);
        for (std::size_t i = 0; i < 1000; ++i) bodies[i].mass = 0.25;
        Snapshot snapshot = snapshotOf(bodies, precision);
        snapshot.countByType = {0, 1000, 3000, 0, 999, 1};
        for (std::uint64_t i = 0; i < bodies.size(); ++i)
            snapshot.ids.insert(snapshot.ids.end(), 1, ~(i * i * 7919));
        snapshot.time = 1.0 / 3;
        snapshot.units = Units::galactic();
        snapshot.softening = Softening::of(0.125);
        return snapshot;
    }

    static Snapshot throughFile(const Snapshot& snapshot, const std::string& name) {
        writeSnapshot(name, snapshot);
        std::filesystem::rename(name, "no-ending");  // Only the content tells the format.
        Snapshot read = readParticleFile("no-ending").snapshot;
        read.setPrecision(snapshot.precision());
        return read;
    }

    static void expectSameParticles(const Snapshot& actual, const Snapshot& expected) {
        EXPECT_TRUE(sameState(actual, expected));
        std::visit(
            [&]<class Real>(const Particles<Real>& set) {
                EXPECT_EQ(std::get<Particles<Real>>(actual.particles).mass, set.mass);
            },
            expected.particles);
    }

private:
    Workspace workspace_;
};

TEST_F(Formats, EachKeepsWhatItCanHold) {
    for (const auto& [width, precision] : precisionNames) {
        const Snapshot original = rich(precision);
        for (const std::string ending : {".hdf5", ".txt", ".gadget", ".csv"}) {
            SCOPED_TRACE(std::string(width) + ending);
            const Snapshot read = throughFile(original, "file" + ending);
            expectSameParticles(read, original);
            EXPECT_EQ(read.countByType, original.countByType);
            EXPECT_EQ(read.ids, original.ids);
            if (ending == ".csv") continue;
            EXPECT_EQ(std::pair(read.time, read.box), std::pair(original.time, original.box));
            if (ending == ".gadget") continue;
            EXPECT_EQ(std::pair(read.units, read.softening),
                      std::pair(original.units, original.softening));
        }
    }
    for (const auto& [width, precision] : precisionNames) {
        const Snapshot nemo = throughFile(rich(precision), "file.nemo");
        expectSameParticles(nemo, rich(precision));
        EXPECT_EQ(std::pair(nemo.time, nemo.softening.value()),
                  std::pair(1.0 / 3, Softening::of(0.125)));
    }
    const Snapshot original = rich(Precision::Single);
    const Snapshot tipsy = throughFile(original, "file.tipsy");
    expectSameParticles(tipsy, original);
    EXPECT_EQ(tipsy.countByType, (std::array<std::uint64_t, 6>{0, 4000, 0, 0, 1000, 0}));
    EXPECT_EQ(std::pair(tipsy.time, tipsy.softening), std::pair(original.time, original.softening));
}

TEST_F(Formats, ACosmologySurvives) {
    Snapshot original = rich(Precision::Single);
    original.cosmology = {0.3, 0.7, 0.68};
    for (const std::string ending : {".hdf5", ".txt", ".gadget"}) {
        const Snapshot read = throughFile(original, "file" + ending);
        EXPECT_EQ(read.cosmology.value().hubble, 0.68) << ending;
        EXPECT_EQ(read.time, original.time) << ending;
    }
}

TEST_F(Formats, ConvertSaysWhatIsLostAndOverwritesNothingUnasked) {
    writeSnapshot("in.hdf5", rich(Precision::Double));
    EXPECT_THAT(mustRun("convert in.hdf5 out.tipsy"),
                AllOf(HasSubstr("double precision"), HasSubstr("types"), HasSubstr("IDs"),
                      HasSubstr("--box 6"), HasSubstr("units")));
    EXPECT_THAT(mustRun("convert in.hdf5 out.txt"), testing::Not(HasSubstr("note")));
    expectRefusal("convert in.hdf5 out.txt", {"out.txt", "--overwrite"});
    expectRefusal("convert in.hdf5 out.fits", {".hdf5", ".tipsy"});
    mustRun("convert out.tipsy out.txt --overwrite");
    EXPECT_EQ(readParticleFile("out.txt").snapshot.countByType[discType], 0);
}

TEST_F(Formats, AnAbinFileIsWrittenOnlyIfItFitsItsBoxWithG1) {
    Snapshot snapshot = snapshotOf(clumpyBodies(10, 1));
    snapshot.box = 7;
    writeSnapshot("seven.hdf5", snapshot);
    writeSnapshot("galactic.hdf5", rich(Precision::Single));
    expectRefusal("convert seven.hdf5 out.a.bin", {"side 7"});
    expectRefusal("convert galactic.hdf5 out.a.bin", {"G is 43009"});
    expectRefusal("ic plummer -n 100 -o out.a.bin", {"particle", ".hdf5"});

    writeFile("inside.txt", "1 1 2 3 0 0 0\n1 4 5 5.5 0 0 0\n");
    EXPECT_THAT(mustRun("convert inside.txt out.a.bin"), HasSubstr("periodic box"));
}

TEST_F(Formats, GasTakesAFreeTypeAndRepeatedIdsAreReplaced) {
    writeFile(
        "mixed.txt",
        "id type m x y z vx vy vz\n7 1 10 0 0 0 0 0 0\n8 0 20 1 0 0 0 0 0\n9 4 30 2 0 0 0 0 0\n");
    const ParticleInput mixed = readParticleFile("mixed.txt");
    EXPECT_EQ(mixed.snapshot.countByType, (std::array<std::uint64_t, 6>{0, 1, 1, 0, 1, 0}));
    EXPECT_THAT(mixed.snapshot.ids, testing::ElementsAre(7, 8, 9));
    EXPECT_THAT(std::get<Particles<double>>(mixed.snapshot.particles).mass,
                testing::ElementsAre(10, 20, 30));
    EXPECT_THAT(mixed.notes, Contains(HasSubstr("collisionless")));

    for (const std::string far : {"3", "9000000000000"}) {
        writeFile("twice.txt", "id m x y z vx vy vz\n5 1 0 0 0 0 0 0\n" + far +
                                   " 1 1 0 0 0 0 0\n5 1 2 0 0 0 0 0\n");
        EXPECT_TRUE(readParticleFile("twice.txt").snapshot.ids.empty());
        EXPECT_THAT(readParticleFile("twice.txt").notes, Contains(HasSubstr("repeated")));
    }
}

/// Any other exception, a crash or a huge allocation fails the test.
TEST_F(Formats, AFileCutShortAnywhereIsRefusedAndACorruptOneDoesNoHarm) {
    std::mt19937 engine(1);
    for (const std::string name :
         {"file.a.bin", "file.gadget", "file.tipsy", "file.nemo", "file.hdf5"}) {
        writeSnapshot(name, snapshotOf(clumpyBodies(20, 1)));
        const std::string whole = contentsOf(name);
        const auto readsAs = [&](const std::string& bytes) {
            std::ofstream(name, std::ios::binary) << bytes;
            try {
                return readParticleFile(name).snapshot.size();
            } catch (const InputError&) {
                return std::size_t{0};
            }
        };
        for (int trial = 0; trial < 100; ++trial) {
            // Four bytes less is a Tipsy file with the short header.
            const std::size_t place = engine() % (whole.size() - 4);
            EXPECT_EQ(readsAs(whole.substr(0, place)), 0) << name << " cut at " << place;
            std::string corrupt = whole;
            corrupt[place] = static_cast<char>(~corrupt[place]);
            EXPECT_THAT(readsAs(corrupt), testing::AnyOf(0, 20)) << name << " changed at " << place;
        }
    }
}

struct KnownFile {
    std::string name;
    std::size_t count;
    double mass;
    Vec3d position, velocity;
};

/// The values are those that pynbody, h5py and numpy read.
const std::vector<KnownFile>& knownFiles() {
    static const std::vector<KnownFile> files{
        {"exp32.a.bin",
         32768,
         0.95957232,
         {3.00337601, 3.0009625, 2.99195194},
         {0.21783999, -0.53602391, -0.02732439}},
        {"galaxy_littleendian.dat",
         60000,
         46.50394229,
         {-94.1338501, -10.240922, -7.94286728},
         {8.42406654, -51.3595047, -13.0236654}},
        {"gassphere_bigendian.dat",
         1472,
         1.000000019,
         {-0.0713372901, -0.356686443, -0.927384734},
         {}},
        {"pot_acc.format2.gadget2",
         1000,
         9.999999939e-06,
         {-0.0265749488, -0.0401257351, -0.00617294898},
         {0.104113586, 2.08145452, 1.36812592}},
        {"snapanalysis_snap_001.hdf5",
         10001,
         17.9999645,
         {-2960.26487, 2681.77786, 2080.49061},
         {0.00505885106, -0.00457849551, -0.00354419182}},
        {"swift_snapshot_perturbed.hdf5", 100, 1.000010567, {0.114259106, 0.104537029, 0}, {}},
        {"bonsai_model3_child_compact.tipsy",
         22000,
         97.27809019,
         {-0.0120858643, -0.0410266742, -0.00437123608},
         {-1.60500276, -0.643298388, -0.367065489}},
        {"changa_king_soft.bin",
         36000,
         25.05406388,
         {0.0765613616, 0.0414832383, 0.00237232191},
         {0.190591305, -0.590696514, -0.00693912106}},
        {"nbabel_input128.txt",
         128,
         1,
         {0.423615843, 0.300159955, 0.00448685629},
         {0.56681316, -0.0830822975, 0.431440014}},
        {"nemo_figure8.mpv", 3, 3, {-0.97000436, 0.24308753, 0}, {-0.466203685, -0.43236573, 0}}};
    return files;
}

TEST_F(Formats, FilesOfOtherCodesReadAsOtherReadersReadThem) {
    if (!std::filesystem::exists(referenceFile("")))
        GTEST_SKIP() << referenceFile("") << " is absent";
    for (const KnownFile& known : knownFiles()) {
        SCOPED_TRACE(known.name);
        Snapshot snapshot = readParticleFile(referenceFile(known.name)).snapshot;
        expectSameParticles(throughFile(snapshot, "copy.hdf5"), snapshot);
        snapshot.setPrecision(Precision::Double);
        const auto& particles = std::get<Particles<double>>(snapshot.particles);
        constexpr double eightFigures = 2e-8;
        EXPECT_EQ(snapshot.size(), known.count);
        EXPECT_NEAR(std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0) / known.mass,
                    1, eightFigures);
        EXPECT_LE(norm(particles.position[0] - known.position),
                  eightFigures * norm(known.position));
        EXPECT_LE(norm(particles.velocity[0] - known.velocity),
                  eightFigures * norm(known.velocity));
    }
}

}  // namespace
}  // namespace pmsim::test
