// What other codes' readers take from our files.
#include <cstring>

#include "io/checksum.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "io/hdf5.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ForOtherCodes : public testing::Test {
protected:
    ForOtherCodes() {
        writeFile("in.txt",
                  "type m x y z vx vy vz\n1 0.5 0 0 0 0 0.1 0\n1 0.5 1 0 0 0 0.9 0\n"
                  "2 1 0 2 0 0.7 0 0\n2 3 0 0 3 0 0 0.2\n");
    }

    template <class T>
    static T numberAt(const std::string& file, std::size_t offset) {
        return InputFile(file).read<T>(offset);
    }

private:
    Workspace workspace_;
};

TEST_F(ForOtherCodes, TheHeaderHasWhatRockstarSwiftAndArepoRead) {
    for (const std::string precision : {"single", "double"}) {
        mustRun("convert in.txt out.hdf5 --overwrite --precision " + precision);
        EXPECT_THAT(
            hdf5::Group::openFile("out.hdf5").openGroup("Header").attributes<double>("MassTable"),
            ElementsAre(0, 0.5, 0, 0, 0, 0));
        EXPECT_THAT(hdf5Dataset("out.hdf5", "PartType1/Masses"), ElementsAre(0.5, 0.5));
        for (const std::string flag :
             {"Entropy_ICs", "Sfr", "Cooling", "StellarAge", "Metals", "Feedback"})
            EXPECT_EQ(hdf5Attribute("out.hdf5", "Header", "Flag_" + flag), 0);
        EXPECT_EQ(hdf5Attribute("out.hdf5", "Header", "Flag_DoublePrecision"),
                  precision == "double");
    }
}

TEST_F(ForOtherCodes, EditedMassesCountAndNotTheMassTable) {
    mustRun("convert in.txt out.hdf5");
    {
        const hdf5::Group root(H5Fopen("out.hdf5", H5F_ACC_RDWR, H5P_DEFAULT), "out.hdf5");
        root.openDataset("PartType1/Masses").writeRows(0, 1, std::array{7.0}.data());
    }
    expectRefusal("info out.hdf5", {"PartType1/Masses", "checksum"});
    {
        const hdf5::Handle file(H5Fopen("out.hdf5", H5F_ACC_RDWR, H5P_DEFAULT), "out.hdf5");
        H5Adelete_by_name(file.id(), "PartType1/Masses",
                          std::string(Checksum::attributeName).c_str(), H5P_DEFAULT);
    }
    EXPECT_THAT(mustRun("info out.hdf5"), HasSubstr("mass       11.5\n"));
}

TEST_F(ForOtherCodes, GadgetBinaryHasFloatsUnlessDoublesAreAskedForAndFlagged) {
    constexpr std::size_t flag = 4 + 196;
    constexpr std::size_t positionBytes = 264;
    EXPECT_THAT(mustRun("convert in.txt floats.gadget"), HasSubstr("--precision double"));
    EXPECT_EQ(numberAt<int>("floats.gadget", flag), 0);
    EXPECT_EQ(numberAt<int>("floats.gadget", positionBytes), 4 * 3 * 4);
    mustRun("convert in.txt doubles.gadget --precision double");
    EXPECT_EQ(numberAt<int>("doubles.gadget", flag), 1);
    EXPECT_EQ(numberAt<int>("doubles.gadget", positionBytes), 4 * 3 * 8);
}

TEST_F(ForOtherCodes, ABoxCanBeWrittenInKiloparsecs) {
    const std::string model = "ic cosmological -n 8^3 --box 50 --device cpu -o ";
    EXPECT_THAT(mustRun(model + "mpc.gadget"), HasSubstr("--output-units galactic"));
    mustRun(model + "kpc.gadget --output-units galactic");
    const Snapshot mpc = readParticleFile("mpc.gadget").snapshot;
    const Snapshot kpc = readParticleFile("kpc.gadget").snapshot;
    EXPECT_EQ(kpc.units, Units::galactic());
    EXPECT_EQ(kpc.time, mpc.time);
    EXPECT_DOUBLE_EQ(kpc.box.value(), 50'000);
    EXPECT_FLOAT_EQ(particlesOf(kpc).position[9].y, 1000 * particlesOf(mpc).position[9].y);
    EXPECT_EQ(particlesOf(kpc).velocity, particlesOf(mpc).velocity);
}

TEST_F(ForOtherCodes, InOtherUnitsASystemIsTheSameSystem) {
    writeFile(
        "run.yaml",
        "input: in.txt\nunits: galactic\ngravity: {softening: 0.1}\ntime: {dt: 1 Myr, steps: 2}\n"
        "external: {type: plummer, mass: 3, scale_radius: 2, centre: [1, 0, 0]}\n");
    mustRun("-c run.yaml --device cpu --precision double -o start");
    mustRun("convert start/snapshot_0002.hdf5 pc.hdf5 --output-units pc,Msun,pc/Myr");
    const std::string flags = " --device cpu --precision double --dt 0.1Myr --t-end 5Myr -o ";
    mustRun("-f start/snapshot_0002.hdf5" + flags + "kpc");
    mustRun("-f pc.hdf5" + flags + "pc");
    std::vector<double> expected = hdf5Dataset("kpc/snapshot_0005.hdf5", "PartType2/Coordinates");
    for (double& x : expected) x *= 1000;
    // Only rounding differs.
    EXPECT_LT(
        relativeError(hdf5Dataset("pc/snapshot_0005.hdf5", "PartType2/Coordinates"), expected),
        1e-12);
}

}  // namespace
}  // namespace pmsim::test
