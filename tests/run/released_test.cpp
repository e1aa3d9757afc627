// What a released version wrote still opens whole, resumes and repeats.
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array releasedRuns{"classic", "cosmological", "nested", "direct"};

class Released : public CommandsOnEachDevice {
protected:
    static fs::path folderOf(const std::string& name) {
        return fs::path(PMSIM_SOURCE_DIR) / "tests/data/0.1.0" / name;
    }

    static std::string typeIn(const std::string& name) {
        return name == "classic" ? "PartType2" : "PartType1";
    }

    static std::vector<double> flattened(const HostArray<Vec3d>& vectors) {
        std::vector<double> numbers;
        for (const auto& [x, y, z] : vectors) numbers.insert(numbers.end(), {x, y, z});
        return numbers;
    }

    /// Another processor or device rounds otherwise. That stays under 1e-5 in these few steps,
    /// where one step more or less moves the velocities by over 1e-2. Nested patches erred by about
    /// 1% in their forces, which adaptive meshes do not repeat.
    static void expectEndsAs(const fs::path& actual, const fs::path& expected) {
        const std::string last = "snapshot_0002.hdf5";
        EXPECT_EQ(filesIn(actual), filesIn(expected));
        EXPECT_EQ(hdf5Attribute(actual / last, "Header", "Time"),
                  hdf5Attribute(expected / last, "Header", "Time"));
        const std::string type = typeIn(expected.filename());
        for (const std::string& dataset : {type + "/Coordinates", type + "/Velocities"}) {
            EXPECT_LT(relativeError(hdf5Dataset(actual / last, dataset),
                                    hdf5Dataset(expected / last, dataset)),
                      expected.filename() == "nested" ? 1e-2 : 1e-4);
        }
        EXPECT_EQ(csvColumn(actual / "diagnostics.csv", "step"),
                  csvColumn(expected / "diagnostics.csv", "step"));
    }
};

TEST_P(Released, EachSnapshotOpensWhole) {
    for (const std::string name : releasedRuns) {
        SCOPED_TRACE(name);
        const fs::path path = folderOf(name) / "snapshot_0001.hdf5";
        Snapshot snapshot = readParticleFile(path).snapshot;
        snapshot.setPrecision(Precision::Double);
        const auto& particles = std::get<Particles<double>>(snapshot.particles);
        EXPECT_EQ(flattened(particles.position), hdf5Dataset(path, typeIn(name) + "/Coordinates"));
        EXPECT_EQ(flattened(particles.velocity), hdf5Dataset(path, typeIn(name) + "/Velocities"));
        EXPECT_THAT(particles.mass,
                    testing::ElementsAreArray(hdf5Dataset(path, typeIn(name) + "/Masses")));
        EXPECT_THAT(snapshot.ids,
                    testing::ElementsAreArray(hdf5Dataset(path, typeIn(name) + "/ParticleIDs")));
        EXPECT_EQ(snapshot.time, hdf5Attribute(path, "Header", "Time"));
        EXPECT_EQ(snapshot.box.value_or(0), hdf5Attribute(path, "Header", "BoxSize"));
        EXPECT_EQ(snapshot.units, name == "cosmological" ? Units::cosmological() : Units::nbody());
        EXPECT_EQ(snapshot.cosmology.value_or(Cosmology{}).w0, name == "cosmological" ? -0.9 : -1);
        EXPECT_EQ(snapshot.softening.value_or(Softening{}),
                  Softening::of(name == "nested" ? 0.15 : 0));
        EXPECT_EQ(snapshot.external.size(), name == "direct" ? 1 : 0);
    }
}

TEST_P(Released, EachRunResumesToTheEndThatItHad) {
    for (const std::string name : releasedRuns) {
        SCOPED_TRACE(name);
        fs::copy(folderOf(name), name);
        fs::remove(name + "/snapshot_0002.hdf5");
        EXPECT_THAT(run("--resume " + name),
                    testing::HasSubstr("Resuming from snapshot_0001.hdf5"));
        expectEndsAs(name, folderOf(name));
    }
}

TEST_P(Released, ANestedRunGoesOnWithTheForcesOfDirectSummation) {
    fs::copy(folderOf("nested"), "nested");
    fs::remove("nested/snapshot_0002.hdf5");
    EXPECT_THAT(run("--resume nested"),
                testing::HasSubstr("from nested patches to adaptive meshes"));
    EXPECT_LT(csvColumn("nested/diagnostics.csv", "force_error").back(), 1e-3);
}

TEST_P(Released, EachConfigRepeatsItsRun) {
    for (const std::string name : releasedRuns) {
        SCOPED_TRACE(name);
        fs::copy_file(folderOf(name) / "config.yaml", name + ".yaml");
        run(fmt::format("-c {0}.yaml -o {0}{1}", name,
                        onGpu() ? " --kernel auto --block-size auto" : ""));
        expectEndsAs(name, folderOf(name));
    }
}

PMSIM_ON_EACH_DEVICE(Released);

}  // namespace
}  // namespace pmsim::test
