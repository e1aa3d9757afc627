// GADGET's dialects, in files that these tests lay out themselves.
#include "gravity/pm/pm_config.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "io/gadget/hdf5_layout.hpp"
#include "io/hdf5.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::ElementsAre;

class Gadget : public testing::Test {
    Workspace workspace_;
};

/// A binary file with one particle of type 1, whose mass of 5 is in the header, and one of type 3.
class BinaryFile {
public:
    BinaryFile(bool bigEndian, bool labelled) : bigEndian_(bigEndian), labelled_(labelled) {}

    template <class Real, class Id>
    std::string make(int fileCount, Real x, Id id, std::uint32_t claimedCount = 1) {
        std::string header = bytes<std::uint32_t>({0, claimedCount, 0, 1, 0, 0}) +
                             bytes<double>({0, 5, 0, 0, 0, 0, 2.5, 0}) + std::string(36, '\0') +
                             bytes<std::int32_t>({fileCount}) + bytes<double>({9});
        header.resize(256);
        return record("HEAD", header) + record("POS ", bytes<Real>({x, 0, 0, x + 1, 0, 0})) +
               record("VEL ", bytes<Real>({0, x, 0, 0, x + 1, 0})) +
               record("ID  ", bytes<Id>({id, id + 1})) +
               (labelled_ ? record("POT ", bytes<Real>({-1, -1})) : "") +
               record("MASS", bytes<Real>({x}));
    }

private:
    template <class T>
    [[nodiscard]] std::string bytes(std::initializer_list<T> numbers) const {
        return bytesOf<T>(numbers, bigEndian_);
    }

    [[nodiscard]] std::string record(const std::string& label, const std::string& contents) const {
        const auto framed = [&](const std::string& inside) {
            return fortranRecord(inside, bigEndian_);
        };
        return (labelled_ ? framed(label + bytes({static_cast<std::uint32_t>(contents.size() + 8)}))
                          : "") +
               framed(contents);
    }

    bool bigEndian_;
    bool labelled_;
};

TEST_F(Gadget, BinaryPiecesInEveryDialectAreJoinedByType) {
    for (int dialect = 0; dialect < 8; ++dialect) {
        SCOPED_TRACE(dialect);
        BinaryFile file(dialect % 2 == 1, dialect / 2 % 2 == 1);
        const bool wide = dialect >= 4;
        writeFile("snap.0", wide ? file.make(2, 1.0, 10UL) : file.make(2, 1.0F, 10U));
        writeFile("snap.1", wide ? file.make(2, 3.0, 20UL) : file.make(2, 3.0F, 20U));
        for (const std::string name : {"snap", "snap.1"}) {
            Snapshot snapshot = readParticleFile(name).snapshot;
            EXPECT_EQ(snapshot.precision(), wide ? Precision::Double : Precision::Single);
            snapshot.setPrecision(Precision::Single);
            EXPECT_THAT(snapshot.countByType, ElementsAre(0, 2, 0, 2, 0, 0));
            EXPECT_THAT(snapshot.ids, ElementsAre(10, 20, 11, 21));
            EXPECT_THAT(particlesOf(snapshot).mass, ElementsAre(5, 5, 1, 3));
            EXPECT_EQ(particlesOf(snapshot).position[2], (Vec3f{2, 0, 0}));
            EXPECT_EQ(particlesOf(snapshot).velocity[3], (Vec3f{0, 4, 0}));
            EXPECT_EQ(std::tuple(snapshot.time, snapshot.box, snapshot.units),
                      std::tuple(2.5, 9, std::nullopt));
        }
    }
    std::filesystem::remove("snap.1");
    expectRefusal("info snap.0", {"snap.1 is missing"});
}

TEST_F(Gadget, ABinaryHeaderThatClaimsTooMuchIsRefused) {
    writeFile("boast", BinaryFile(false, false).make(1, 1.0F, 1U, 2'000'000'000));
    expectRefusal("info boast", {"boast", "positions", "byte 264"});
}

TEST_F(Gadget, ABinaryFileWithoutVelocitiesIsNotCalledCutShort) {
    for (const bool labelled : {false, true}) {
        const std::string whole = BinaryFile(false, labelled).make(1, 1.0F, 1U);
        const std::size_t label = labelled ? 16 : 0;
        const std::size_t afterPositions = 264 + 32 + 2 * label;
        for (const std::string& rest : {std::string(), whole.substr(afterPositions + label + 32)}) {
            writeFile("still", whole.substr(0, afterPositions) + rest);
            expectRefusal("info still", {"has no velocities"});
        }
    }
}

TEST_F(Gadget, NGenicsHighWordIsNoTotalOfType2) {
    std::string file = BinaryFile(false, false).make(1, 1.0F, 1U);
    writeFile("high", file.replace(4 + 104, 4, bytesOf<int>({2})));
    EXPECT_EQ(readParticleFile("high").snapshot.size(), 2);
    writeFile("missing", file.replace(4 + 104, 4, bytesOf<int>({2000})));
    expectRefusal("info missing", {"2000 particles of type 2"});
}

/// An HDF5 file with one particle of type 1 in a box of 50, whose mass of 2 is in the MassTable.
hdf5::Group makeHdf5(const std::string& name, double x, std::uint64_t claimedCount = 1,
                     int fileCount = 1) {
    hdf5::Group root = hdf5::Group::createFile(name);
    const hdf5::Group header = root.createGroup("Header");
    header.setAttribute("NumPart_ThisFile", std::array<std::uint64_t, 2>{0, claimedCount});
    header.setAttribute("MassTable", std::array{0.0, 2.0});
    header.setAttribute("NumFilesPerSnapshot", fileCount);
    header.setAttribute("Time", 0.25);
    header.setAttribute("BoxSize", 50.0);
    const hdf5::Group particles = root.createGroup("PartType1");
    for (const std::string field : {"Coordinates", "Velocities"}) {
        const hdf5::Dataset dataset = particles.createDataset<double>(field, {claimedCount, 3});
        if (claimedCount == 1) dataset.writeRows(0, 1, std::array{x, 0.0, 0.0}.data());
    }
    return root;
}

hdf5::Group addParameters(const hdf5::Group& root, int comoving) {
    hdf5::Group parameters = root.createGroup("Parameters");
    parameters.setAttribute("UnitLength_in_cm", cgs::megaparsec);
    parameters.setAttribute("UnitMass_in_g", 1e10 * cgs::solarMass);
    parameters.setAttribute("UnitVelocity_in_cm_per_s", 1e5);
    parameters.setAttribute("Omega0", 0.3);
    parameters.setAttribute("HubbleParam", 0.7);
    parameters.setAttribute("ComovingIntegrationOn", comoving);
    return parameters;
}

TEST_F(Gadget, Gadget4KeepsUnitsInParametersAndIsPeriodicOnlyIfBuiltSo) {
    addParameters(makeHdf5("open.hdf5", 1), 0).setAttribute("SofteningComovingClass0", 1.0);
    const Snapshot open = readParticleFile("open.hdf5").snapshot;
    EXPECT_EQ(open.units, Units::cosmological());
    EXPECT_FALSE(open.cosmology) << "Omega0 is set, but the run was not comoving";
    EXPECT_FALSE(open.box);
    {
        const hdf5::Group root = makeHdf5("cosmic.hdf5", 1);
        const hdf5::Group parameters = addParameters(root, 1);
        parameters.setAttribute("SofteningComovingClass0", 1.0);
        parameters.setAttribute("GravityConstantInternal", 43.0);
        root.createGroup("Config").setAttribute("PERIODIC", std::string());
    }
    const Snapshot cosmic = readParticleFile("cosmic.hdf5").snapshot;
    EXPECT_EQ(cosmic.box, 50);
    EXPECT_EQ(cosmic.cosmology.value().hubble, 0.7);
    EXPECT_EQ(cosmic.units.value().gravitationalConstant, 43);
}

TEST_F(Gadget, TheSofteningIsThatOfTheTypesClass) {
    {
        const hdf5::Group parameters = addParameters(makeHdf5("soft.hdf5", 1), 0);
        parameters.setAttribute("SofteningClassOfPartType1", 2);
        parameters.setAttribute("SofteningComovingClass0", 1.0);
        parameters.setAttribute("SofteningComovingClass2", 0.08);
    }
    EXPECT_THAT(mustRun("info soft.hdf5"), testing::HasSubstr("softening  0.08\n"));
}

TEST_F(Gadget, AHeaderThatDisagreesWithTheParticlesIsRefused) {
    makeHdf5("part.hdf5", 1).openGroup("Header").setAttribute("NumPart_Total", std::array{0, 4});
    expectRefusal("info part.hdf5", {"total of 4 particles of type 1"});
}

TEST_F(Gadget, ArepoIsPeriodicUnlessBuiltOtherwise) {
    addParameters(makeHdf5("periodic.hdf5", 1), 0);
    makeHdf5("open.hdf5", 1)
        .createGroup("Config")
        .setAttribute("GRAVITY_NOT_PERIODIC", std::string());
    EXPECT_EQ(readParticleFile("periodic.hdf5").snapshot.box, 50);
    EXPECT_FALSE(readParticleFile("open.hdf5").snapshot.box);
}

TEST_F(Gadget, SwiftsCosmologicalConventionsAreTranslated) {
    {
        const hdf5::Group root = makeHdf5("swift.hdf5", 3);
        const hdf5::Group units = root.createGroup("Units");
        units.setAttribute("Unit length in cgs (U_L)", cgs::megaparsec);
        units.setAttribute("Unit mass in cgs (U_M)", 1e10 * cgs::solarMass);
        units.setAttribute("Unit time in cgs (U_t)", cgs::megaparsec / 1e5);
        const hdf5::Group cosmology = root.createGroup("Cosmology");
        cosmology.setAttribute("Cosmological run", 1);
        cosmology.setAttribute("Omega_m", 0.3);
        cosmology.setAttribute("h", 0.5);
        cosmology.setAttribute("Scale-factor", 0.0625);
    }
    const Snapshot snapshot = readParticleFile("swift.hdf5").snapshot;
    EXPECT_EQ(snapshot.time, 0.0625);
    EXPECT_EQ(snapshot.units.value().length / 0.5, cgs::megaparsec);
    EXPECT_EQ(std::get<Particles<double>>(snapshot.particles).velocity[0].x, 12);
}

TEST_F(Gadget, SwiftsGIsTheOneThatItRanWith) {
    {
        const hdf5::Group root = makeHdf5("swift.hdf5", 3);
        for (const auto& [name, length] : {std::pair{"Units", 1.0}, {"InternalCodeUnits", 2.0}}) {
            const hdf5::Group units = root.createGroup(name);
            units.setAttribute("Unit length in cgs (U_L)", length);
            units.setAttribute("Unit mass in cgs (U_M)", 1.0);
            units.setAttribute("Unit time in cgs (U_t)", 1.0);
        }
        const hdf5::Group constants = root.createGroup("PhysicalConstants");
        constants.createGroup("CGS").setAttribute("newton_G", 6.6743e-8);
        constants.createGroup("InternalUnits").setAttribute("newton_G", 1.0);
    }
    EXPECT_EQ(readParticleFile("swift.hdf5").snapshot.gravitationalConstant(), 8);
}

TEST_F(Gadget, ARunThatHadAnExternalPotentialDoesNotGoOnWithoutItUnasked) {
    {
        const hdf5::Group root = makeHdf5("held.hdf5", 1);
        addParameters(root, 0);
        root.createGroup("Config").setAttribute("EXTERNALGRAVITY", std::string());
    }
    expectRefusal("-f held.hdf5", {"EXTERNALGRAVITY", "--external none"});
    mustRun("-f held.hdf5 --external none --steps 0 --device cpu");
}

TEST_F(Gadget, Hdf5PiecesAreJoined) {
    makeHdf5("snap.0.hdf5", 1, 1, 2);
    makeHdf5("snap.1.hdf5", 7, 1, 2);
    const auto particles = std::get<Particles<double>>(readParticleFile("snap").snapshot.particles);
    EXPECT_THAT(particles.mass, ElementsAre(2, 2));
    EXPECT_EQ(particles.position[1].x, 7);
}

TEST_F(Gadget, ABoxThatLostItsCosmologyToTipsyIsNotRunAsAGalaxy) {
    mustRun("ic cosmological -n 8^3 --box 50 --device cpu -o box.tipsy");
    expectRefusal("-f box.tipsy --units nbody", {"like a cosmological box", "--boundary"});
}

TEST_F(Gadget, Hdf5ThatClaimsTooMuchOrIsTooNewIsRefused) {
    makeHdf5("boast.hdf5", 1, 100'000'000);
    expectRefusal("info boast.hdf5", {"boast.hdf5/PartType1/Coordinates", "does not store"});
    makeHdf5("future.hdf5", 1).createGroup("pmsim").setAttribute("FormatVersion", 99);
    expectRefusal("info future.hdf5", {"version 99", "Update"});
    hdf5::Group::createFile("other.hdf5");
    expectRefusal("info other.hdf5", {"/Header"});
}

}  // namespace
}  // namespace pmsim::test
