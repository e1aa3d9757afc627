// The diagnostics of a run, `pmsim analyze` and `pmsim render`, on systems whose answers are known.
#include <png.h>

#include <numbers>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "models/random.hpp"
#include "observe/structure.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

using std::numbers::pi;

class Structures : public CommandsOnEachDevice {};

TEST_P(Structures, ARunFindsAMovingTiltedBar) {
    const Vec3d centre{40, -7, 3};
    const Rotation tilt = Rotation::tiltingZTo({0.3, -0.4, 1});
    const Rotation phase = Rotation::aboutZ(0.7);
    // A Gaussian of axes 2 and 1, whose particles stream along their ellipses while it turns.
    std::vector<Body> bodies;
    for (int i = 0; i < 50'000; ++i) {
        RandomStream random(1, i);
        const Vec3d p{2 * random.normal(), random.normal(), 0.1 * random.normal()};
        const Vec3d v = cross(Vec3d{0, 0, -0.6}, p) + Vec3d{2 * p.y, -p.x / 2, 0};
        for (const double side : {-1.0, 1.0}) {
            bodies.push_back(
                {1e-5, centre + tilt(phase(p * side)), Vec3d{5, 1, -2} + tilt(phase(v * side))});
        }
    }
    Snapshot bar = snapshotOf(bodies);
    bar.box.reset();
    bar.countByType = {0, 0, bodies.size()};
    writeSnapshot("bar.hdf5", bar);
    mustRun("analyze bar.hdf5 --structure -o analyzed.csv");

    for (const std::string method : {"--mesh 16", "--method none"}) {
        run("-f bar.hdf5 --steps 0 --snapshot-every none -o out --overwrite " + method);
        const auto value = [](const std::string& name) {
            return csvColumn("out/diagnostics.csv", name).front();
        };
        EXPECT_LT(norm(Vec3d{value("cx"), value("cy"), value("cz")} - centre), 1e-3);
        // The shot noise in the m = 2 moment is about 3% of it.
        EXPECT_NEAR(value("bar_phase"), 0.7, 0.05);
        EXPECT_NEAR(value("pattern_speed"), -0.6, 0.06);
        EXPECT_GT(value("a2"), 0.1);
        EXPECT_LT(value("a1") + value("a3"), 1e-3);
        for (const std::string name : {"a2", "a4", "pattern_speed", "r50"}) {
            EXPECT_NEAR(value(name), csvColumn("analyzed.csv", name).front(), 1e-5) << name;
        }
    }
}

TEST_P(Structures, TheLagrangianRadiiAreAPlummerSpheres) {
    run("--model plummer -n 50000 --mesh 16 --steps 0 --snapshot-every none -o out");
    for (const int percent : {10, 25, 50, 75, 90}) {
        const double expected = 1 / std::sqrt(std::pow(percent / 100.0, -2.0 / 3) - 1);
        // Three standard errors.
        EXPECT_NEAR(csvColumn("out/diagnostics.csv", fmt::format("r{}", percent)).front(), expected,
                    0.02 * expected);
    }
}

PMSIM_ON_EACH_DEVICE(Structures);

class Analysis : public testing::Test {
    Workspace workspace_;
};

TEST_F(Analysis, AnEdgeOnDiscTurnsOneWayWhateverItsNoise) {
    for (const double inclination : {88, 90, 92}) {
        const Rotation tilt = Rotation::aboutX(inclination * degree);
        std::vector<Body> ring;
        for (int i = 0; i < 100; ++i) {
            const Rotation turn = tilt.after(Rotation::aboutZ(2 * pi * i / 100));
            ring.push_back({0.01, turn.x, turn.y * 3.0});
        }
        Snapshot stars = isolatedOf(ring);
        stars.countByType = {0, 0, ring.size()};
        writeSnapshot("stars.hdf5", stars);
        mustRun("analyze stars.hdf5 --centre 0,0,0 --bins 1 --range 0,2 -o out.csv --overwrite");
        EXPECT_NEAR(csvColumn("out.csv", "v_rot").at(0), 3, 1e-5) << inclination;
    }
}

TEST_F(Analysis, AComovingCircularSpeedIsInTheUnitOfTheVelocities) {
    Snapshot point = snapshotOf({{1, {3, 3, 3}}});
    point.units = Units::cosmological();
    point.time = 0.25;
    point.cosmology = {0.3, 0.7, 0.7};
    writeSnapshot("point.hdf5", point);
    mustRun("analyze point.hdf5 --profiles --centre 3,3,3 --bins 1 --range 0,2 -o out.csv");
    // sqrt(G M / (a x)) over sqrt(a), at x = 1. The slope of the potential is a finite difference.
    EXPECT_NEAR(csvColumn("out.csv", "v_circ").at(0) / (std::sqrt(43.009) / 0.25), 1, 1e-2);
}

TEST_F(Analysis, ProfilesRecoverTheModel) {
    writeFile("model.yaml", R"(units: nbody
inclination: 40
position: [5, 6, 7]
quiet_start: true
disc: {particles: 2e5, mass: 1, scale_length: 1, scale_height: 0.02, toomre_q: 1.5}
halo: {profile: hernquist, particles: 1e5, mass: 5, scale_radius: 3}
)");
    mustRun("ic model.yaml -o =a.hdf5");
    EXPECT_THAT(mustRun("analyze =a.hdf5 --bins 1"), testing::HasSubstr("\n\"'=a.hdf5\",0,1,"));
    std::filesystem::rename("=a.hdf5", "model.hdf5");
    mustRun("analyze model.hdf5 --type disc --range 0.5,4 --bins 12 -o disc.csv");
    mustRun("analyze model.hdf5 --type halo --range 0.5,4 --bins 12 -o halo.csv");
    const auto radii = csvColumn("disc.csv", "radius");
    ASSERT_EQ(radii.size(), 12);
    for (std::size_t n = 0; n < radii.size(); ++n) {
        const double r = radii[n];
        const auto expectNear = [&](const std::string& file, const std::string& name,
                                    double expected, double tolerance) {
            EXPECT_NEAR(csvColumn(file, name)[n], expected, tolerance * expected)
                << name << " at " << r;
        };
        // Freeman's thin disc.
        const double y = r / 2;
        const double ofDisc = 2 * y * y *
                              (std::cyl_bessel_i(0, y) * std::cyl_bessel_k(0, y) -
                               std::cyl_bessel_i(1, y) * std::cyl_bessel_k(1, y));
        // Each ring has a thousand or more independent particles, and is 17% wide.
        expectNear("disc.csv", "v_circ", std::sqrt(ofDisc + 5 * r / square(r + 3)), 0.02);
        expectNear("disc.csv", "surface_density", std::exp(-r) / (2 * pi), 0.02);
        expectNear("disc.csv", "thickness", 0.02 * pi / std::sqrt(12), 0.1);
        expectNear("disc.csv", "toomre_q", 1.5, 0.1);
        expectNear("halo.csv", "density", 15 / (2 * pi * r * std::pow(r + 3, 3)), 0.02);
    }
}

/// The size of a picture, and where in it the light of the top left panel is, from 0 to 1.
struct Light {
    unsigned width, height;
    double right, up;

    static Light in(const std::string& path, std::size_t side) {
        png_image image{};
        image.version = PNG_IMAGE_VERSION;
        if (png_image_begin_read_from_file(&image, path.c_str()) == 0)
            throw std::runtime_error(path);
        image.format = PNG_FORMAT_GRAY;
        std::vector<std::uint8_t> grey(PNG_IMAGE_SIZE(image));
        png_image_finish_read(&image, nullptr, grey.data(), 0, nullptr);
        std::size_t best = 0;
        for (std::size_t n = 0; n < side * image.width; ++n)
            best = n % image.width < side && grey[n] > grey[best] ? n : best;
        const std::size_t row = best / image.width;
        return {image.width, image.height,
                static_cast<double>(best % image.width) / static_cast<double>(side),
                1 - static_cast<double>(row) / static_cast<double>(side)};
    }
};

TEST_F(Analysis, RenderShowsTheChosenAxisRegionTypeAndSize) {
    Snapshot pair = snapshotOf({{5, {1, 2, 3}}, {1, {-3, -1, 2}}});
    pair.box.reset();
    pair.countByType = {0, 1, 1};
    writeSnapshot("pair.hdf5", pair);
    const auto expectAt = [](const std::string& flags, double right, double up) {
        mustRun("render pair.hdf5 --overwrite --size 300 --width 10 --centre 0,0,0 " + flags);
        const Light light = Light::in("pair.png", 300);
        EXPECT_NEAR(light.right * 10 - 5, right, 0.15) << flags;
        EXPECT_NEAR(light.up * 10 - 5, up, 0.15) << flags;
        EXPECT_EQ(light.width, 300);
        EXPECT_GT(light.height, 300);
    };
    expectAt("--axis z", 1, 2);
    expectAt("--axis x", 2, 3);
    expectAt("--axis y --type disc", -3, 2);
    expectAt("--axis z --depth 5", -3, -1);
    expectRefusal("render pair.hdf5", {"pair.png", "--overwrite"});
    expectRefusal("render pair.hdf5 -o other.png --type bulge", {"no particles of --type bulge"});
    expectRefusal("render pair.hdf5 -o other.png --axis w", {"--axis", "x, y, z"});
}

TEST_F(Analysis, APicturesCaptionChangesWithItsTimeAndScale) {
    Snapshot lone = snapshotOf({{1, {1, 1, 1}}});
    const auto pictureOf = [&](double time, const Units& units) {
        lone.time = time;
        lone.units = units;
        writeSnapshot("lone.hdf5", lone);
        mustRun("render lone.hdf5 --overwrite");
        return contentsOf("lone.png");
    };
    EXPECT_EQ(pictureOf(1, Units::nbody()), pictureOf(1, Units::nbody()));
    EXPECT_NE(pictureOf(1, Units::nbody()), pictureOf(2, Units::nbody()));
    EXPECT_NE(pictureOf(1, Units::nbody()), pictureOf(1, Units::galactic()));
}

}  // namespace
}  // namespace pmsim::test
