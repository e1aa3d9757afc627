// How a run fits a single isolated mesh, follows the particles with it, and resumes.
#include <png.h>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::Lt;
using testing::Not;

class IsolatedRuns : public CommandsOnEachDevice {
protected:
    /// Writes a Plummer sphere, with `change` applied to its particles.
    template <class Change>
    static void writeSphere(const Change& change) {
        mustRun("ic plummer -n 4000 -o sphere.hdf5 --overwrite");
        Snapshot sphere = readParticleFile("sphere.hdf5").snapshot;
        change(std::get<Particles<float>>(sphere.particles));
        writeSnapshot("sphere.hdf5", sphere);
    }

    static std::vector<double> column(const std::string& name) {
        std::vector<double> values = csvColumn("out/diagnostics.csv", name);
        if (values.empty()) throw std::runtime_error("diagnostics.csv has no rows");
        return values;
    }

    /// A picture's light in squares of 50 pixels, which are wider than a particle's jitter.
    static std::vector<double> brightnessOf(const std::string& path) {
        constexpr std::size_t side = 50;
        png_image image{};
        image.version = PNG_IMAGE_VERSION;
        if (png_image_begin_read_from_file(&image, path.c_str()) == 0)
            throw std::runtime_error(path);
        image.format = PNG_FORMAT_GRAY;
        std::vector<std::uint8_t> grey(PNG_IMAGE_SIZE(image));
        if (png_image_finish_read(&image, nullptr, grey.data(), 0, nullptr) == 0)
            throw std::runtime_error(path);
        const std::size_t across = image.width / side + 1;
        std::vector<double> squares(across * (image.height / side + 1));
        for (std::size_t n = 0; n < grey.size(); ++n)
            squares[n / image.width / side * across + n % image.width / side] += grey[n];
        return squares;
    }

    static constexpr const char* sphereRun =
        "-f sphere.hdf5 --levels 1 --mesh 32 --dt 0.1 --diagnostics-every 4 -o out --overwrite ";
};

TEST_P(IsolatedRuns, AFewFarOutliersDoNotSpoilTheFitAndAreCounted) {
    writeSphere([](Particles<float>& /*particles*/) {});
    run(std::string(sphereRun) + "--steps 0");
    const double cell = column("cell").front();
    EXPECT_LT(column("outside_mass").front(), 0.01);

    writeSphere([](Particles<float>& particles) {
        particles.position[0] = {1e6, 0, 0};
        particles.position[1] = {0, -1e12F, 0};
    });
    run(std::string(sphereRun) + "--steps 0");
    EXPECT_NEAR(column("cell").front(), cell, 0.15 * cell);
    EXPECT_LT(column("outside_mass").front(), 0.01);

    // All the sphere's own particles lie within this mesh.
    run(std::string(sphereRun) + "--steps 0 --centre 0,0,0 --box 1e5");
    EXPECT_THAT(column("outside"), testing::ElementsAre(2));
    EXPECT_NEAR(column("outside_mass").front(), 2.0 / 4000, 1e-8);
}

TEST_P(IsolatedRuns, TheMeshFollowsADriftingSystemUnlessItIsHeld) {
    writeSphere([](Particles<float>& particles) {
        for (Vec3f& velocity : particles.velocity) velocity.x += 3;
    });
    run(std::string(sphereRun) + "--t-end 12");
    EXPECT_NEAR(column("cx").back(), 36, 0.5);
    EXPECT_THAT(column("outside_mass"), Each(Lt(0.015)));
    EXPECT_EQ(column("cell").back(), column("cell").front());

    EXPECT_THAT(run(std::string(sphereRun) + "--t-end 12 --centre 0,0,0 --box 30"),
                HasSubstr("of the mass is outside the mesh"));
    EXPECT_GT(column("outside_mass").back(), 0.9);
}

TEST_P(IsolatedRuns, AFastSystemEvolvesAsOneAtRestAndStaysInItsPictures) {
    const std::string flags =
        "-f sphere.hdf5 --levels 1 --mesh 32 --box 12 --t-end 0.5 --snapshot-every 0.5 -o out "
        "--overwrite";
    writeSphere([](Particles<float>& /*particles*/) {});
    run(flags);
    const double radius = column("r50").back();
    const std::vector<double> picture = brightnessOf("out/density_0001.png");
    writeSphere([](Particles<float>& particles) {
        for (Vec3f& velocity : particles.velocity) velocity.y += 100;
    });
    run(flags);
    EXPECT_NEAR(column("r50").back(), radius, 0.005 * radius);  // Flying free adds 2%.
    EXPECT_THAT(column("outside_mass"), Each(Lt(0.05)));
    // They differ by 0.7%, where a camera that lost the sphere would be off by 100%.
    EXPECT_LT(relativeError(brightnessOf("out/density_0001.png"), picture), 0.03);
}

TEST_P(IsolatedRuns, OfTwinsTheCentreAndASmallMeshFindOne) {
    writeFile("twins.yaml", R"(units: nbody
galaxies:
  - {builtin: plummer, particles: 3000, position: [-20, -15, 12]}
  - {builtin: plummer, particles: 3000, position: [20, 15, -12]}
)");
    run("--model twins.yaml --mesh 16 --box 16 --steps 0 -o out");
    EXPECT_NEAR(std::abs(column("cx").front()), 20, 0.3);
    EXPECT_NEAR(column("outside_mass").front(), 0.5, 0.03);
    EXPECT_THAT(run("--model twins.yaml --mesh 16 --steps 0"), HasSubstr("too coarse"));
}

TEST_P(IsolatedRuns, TheMeshGrowsWithAnExpandingSystemButNotForWhatEscapesFromIt) {
    writeSphere([](Particles<float>& particles) {
        for (Vec3f& velocity : particles.velocity) velocity = velocity * 8.0F;
    });
    EXPECT_THAT(run(std::string(sphereRun) + "--t-end 12"), HasSubstr("the mesh grows"));
    EXPECT_THAT(column("outside_mass"), Each(Lt(0.1)));
    EXPECT_GT(column("cell").back(), 3 * column("cell").front());

    writeSphere([](Particles<float>& particles) {
        for (int i = 0; i < 400; ++i) particles.velocity[i] = particles.velocity[i] * 100.0F;
    });
    EXPECT_THAT(run(std::string(sphereRun) + "--t-end 4"), HasSubstr("outside the mesh"));
    EXPECT_LT(column("cell").back(), 1.5 * column("cell").front());
}

TEST_P(IsolatedRuns, ARunResumesToTheSameBytesWhileItsMeshMovesAndItsBarTurns) {
    writeSphere([](Particles<float>& particles) {
        for (Vec3f& velocity : particles.velocity) velocity = velocity * 8.0F + Vec3f{5, 0, 0};
    });
    writeFile("run.yaml", R"(input: sphere.hdf5
external: {type: bar, mass: 1, half_length: 2, scale_width: 1, scale_height: 1, pattern_speed: 0.4}
gravity: {levels: 1, mesh: 24, softening: 0.5}
time: {end: 10}
output: {every: 1, frames_every: 0.5}
)");
    ASSERT_THAT(run("-c run.yaml -o whole"), HasSubstr("the mesh grows"));
    run("-c whole/config.yaml -o again");
    for (const int last : {2, 5, 8}) {
        std::filesystem::copy("whole", "cut");
        for (int index = last + 1; index <= 10; ++index) {
            std::filesystem::remove(fmt::format("cut/snapshot_{:04}.hdf5", index));
            std::filesystem::remove(fmt::format("cut/frame_{:05}.png", 2 * index));
        }
        run("--resume cut");
        EXPECT_EQ(filesIn("cut"), filesIn("whole"));
        for (const std::string name : {"snapshot_0010.hdf5", "frame_00020.png"}) {
            EXPECT_TRUE(contentsOf("cut/" + name) == contentsOf("whole/" + name)) << name << last;
            EXPECT_TRUE(contentsOf("again/" + name) == contentsOf("whole/" + name)) << name;
        }
        std::filesystem::remove_all("cut");
    }
}

TEST_P(IsolatedRuns, FramesNeedNoSnapshotsAndChangeNothing) {
    writeSphere([](Particles<float>& /*particles*/) {});
    run(std::string(sphereRun) + "--t-end 1 --frame-every 0.25 --snapshot-every none");
    EXPECT_THAT(filesIn("out"),
                testing::ElementsAre("config.yaml", "diagnostics.csv", "frame_00000.png",
                                     "frame_00001.png", "frame_00002.png", "frame_00003.png",
                                     "frame_00004.png", "timings.csv"));
    EXPECT_NE(contentsOf("out/frame_00000.png"), contentsOf("out/frame_00004.png"));
    const std::string diagnostics = contentsOf("out/diagnostics.csv");
    run(std::string(sphereRun) + "--t-end 1 --snapshot-every none");
    EXPECT_EQ(contentsOf("out/diagnostics.csv"), diagnostics);
    EXPECT_EQ(filesIn("out").size(), 3);
}

TEST_P(IsolatedRuns, ALargeInputGetsAMeshThatResolvesItOrIsRefused) {
    const std::string report =
        run("check --model plummer -n 100001 --levels 1 --sample 100 --softening 0.15 --csv "
            "errors.csv");
    EXPECT_THAT(report,
                AllOf(HasSubstr("boundary   isolated"), Not(HasSubstr("method     direct"))));
    EXPECT_LT(csvColumn("errors.csv", "median").front(), 0.02);
    expectRefusal(on("--model hernquist -n 100001 --levels 1"),
                  {"no single automatic mesh resolves", "--box"});
    expectRefusal(on("--model plummer -n 1000 --mesh 6"), {"from 8 to 4096 cells"});
    expectRefusal(on("--model plummer -n 1000 --mesh 4096 --levels 1"), {"of memory", "--mesh"});
}

PMSIM_ON_EACH_DEVICE(IsolatedRuns);

}  // namespace
}  // namespace pmsim::test
