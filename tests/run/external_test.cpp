// External potentials, as a config gives them.
#include <numbers>

#include "io/file.hpp"
#include "io/formats.hpp"
#include "models/random.hpp"
#include "physics/external_field.hpp"
#include "tests/support/command_test.hpp"

namespace pmsim::test {
namespace {

using testing::HasSubstr;

struct GalpyOrbit {
    std::string potential;
    Vec3d end;
};

/// Where galpy 1.12.1 has the tracer at t = 10, as tests/python/galpy_orbits.py prints it.
std::vector<GalpyOrbit> galpyOrbits() {
    return {{"type: point_mass, mass: 1.5", {1.1659466, -0.1166325, 0.3303642}},
            {"type: plummer, mass: 2, scale_radius: 0.7", {-1.0800140, 0.3651575, -0.3917227}},
            {"type: hernquist, mass: 3, scale_radius: 0.6", {-1.1862126, -0.1038413, -0.2619394}},
            {"type: nfw, mass: 12, scale_radius: 1.5, concentration: 10",
             {-0.2578438, 1.1278267, -0.4404032}},
            {"type: miyamoto_nagai, mass: 2, scale_length: 0.8, scale_height: 0.2",
             {1.3695677, -0.8515547, -0.2353348}},
            {"type: logarithmic, circular_speed: 1.1, core_radius: 0.3, flattening: 0.8",
             {-1.1507197, 0.4186363, 0.3795221}},
            {"type: bar, mass: 2, half_length: 0.9, scale_width: 0.2, scale_height: 0.3, "
             "pattern_speed: 0.6, angle: 25",
             {0.4297216, -0.6885101, -0.0763217}}};
}

class External : public CommandsOnEachDevice {
protected:
    static void writeConfig(const std::string& potentials) {
        writeFile("tracer.txt", "m x y z vx vy vz\n0 1.2 0 0.3 0.2 0.9 -0.25\n");
        writeFile("run.yaml", "input: tracer.txt\nexternal: [{" + potentials + "}]\n");
    }

    static Vec3d endOf(const std::string& flags) {
        run("-c run.yaml --t-end 10 --snapshot-every 10 --diagnostics-every 500 -o out "
            "--overwrite " +
            flags);
        const auto xyz = hdf5Dataset("out/snapshot_0001.hdf5", "PartType1/Coordinates");
        return {xyz[0], xyz[1], xyz[2]};
    }
};

TEST_P(External, OrbitsAgreeWithGalpy) {
    for (const auto& [potential, end] : galpyOrbits()) {
        SCOPED_TRACE(potential);
        writeConfig(potential);
        // Leapfrog's error is of order (omega dt)^2 omega t, with omega up to 3.
        EXPECT_LT(norm(endOf("--dt 0.0005") - end), 2e-5);
        EXPECT_LT(norm(endOf("") - end), 3e-3);
        EXPECT_LT(norm(endOf("--dt 0.005 --mesh 8 --box 0.001 --centre 0,0,0") - end), 3e-3);
    }
}

TEST_P(External, TheyAreSummedAndEnterTheEnergyOfEveryMethod) {
    mustRun("ic plummer -n 2000 -o cluster.hdf5");
    writeFile("run.yaml", R"(input: cluster.hdf5
external:
  - {type: plummer, mass: 3, scale_radius: 2, centre: [1, 0, 0]}
  - {type: logarithmic, circular_speed: 0.5, core_radius: 1}
gravity: {softening: 0.5}
time: {dt: 0.02, end: 1}
)");
    const auto xyz = hdf5Dataset("cluster.hdf5", "PartType1/Coordinates");
    double expected = 0;
    for (std::size_t i = 0; i < xyz.size(); i += 3) {
        const Vec3d p{xyz[i], xyz[i + 1], xyz[i + 2]};
        expected +=
            (-3 / std::hypot(norm(p - Vec3d{1, 0, 0}), 2) + 0.125 * std::log(1 + dot(p, p))) / 2000;
    }
    for (const std::string method :
         {"--method direct", "--mesh 48 --box 12", "--mesh 48 --box 12 --kernel pm3"}) {
        SCOPED_TRACE(method);
        run("-c run.yaml --external none --steps 0 -o alone --overwrite " + method);
        run("-c run.yaml -o out --overwrite " + method);
        const auto potential = csvColumn("out/diagnostics.csv", "potential");
        EXPECT_NEAR(potential.front() - csvColumn("alone/diagnostics.csv", "potential").front(),
                    expected, 1e-5);
        // The cluster falls in, and only the total is kept.
        const auto total = csvColumn("out/diagnostics.csv", "total");
        EXPECT_GT(std::abs(potential.back() - potential.front()), 0.02);
        EXPECT_NEAR(total.back(), total.front(), 1e-3);
    }
}

TEST_P(External, ACircularOrbitStaysCircularInPhysicalUnitsAndInAPeriodicBox) {
    writeFile("sun.txt", "m x y z vx vy vz\n0 28 20 20 0 220 0\n");
    writeFile("run.yaml", R"(input: sun.txt
units: galactic
external:
  Type: Logarithmic
  circular_speed: 220000 m/s
  core_radius: 1 pc
  center: [20, 20, 20 kpc]
time: {dt: 0.5 Myr, end: 300 Myr}
)");
    for (const std::string flags : {"", "--boundary periodic --box 40 --mesh 8"}) {
        run("-c run.yaml -o out --overwrite " + flags);
        const auto xyz = hdf5Dataset("out/snapshot_0005.hdf5", "PartType1/Coordinates");
        EXPECT_NEAR(std::hypot(xyz[0] - 20, xyz[1] - 20), 8, 2e-3);  // (omega dt)^2 of it.
        EXPECT_NEAR(std::atan2(xyz[1] - 20, xyz[0] - 20),
                    220.0 / 8 * 0.3 / 0.977792 - 2 * std::numbers::pi, 2e-3);
    }
}

TEST_P(External, APointMassInAClusterIsSoftenedLikeItsStars) {
    writeFile("run.yaml",
              "{model: plummer, particles: 1000, external: {type: point_mass, mass: 0.3}}");
    EXPECT_THAT(run("-c run.yaml --t-end 0.5 -o out"), HasSubstr("point mass is softened"));
    const auto total = csvColumn("out/diagnostics.csv", "total");
    EXPECT_NEAR(total.back() / total.front(), 1, 1e-3);
}

TEST_P(External, ASnapshotCarriesThemAndNeverCountsOneTwice) {
    writeConfig(galpyOrbits().back().potential);
    run("-c run.yaml --dt 0.125 --t-end 2 --snapshot-every 1 -o whole");
    const auto expected = hdf5Dataset("whole/snapshot_0002.hdf5", "PartType1/Coordinates");
    for (const std::string config : {"", "-c run.yaml "}) {
        run(config +
            "-f whole/snapshot_0001.hdf5 --dt 0.125 --t-end 2 --snapshot-every 1 -o rest "
            "--overwrite");
        EXPECT_EQ(hdf5Dataset("rest/snapshot_0001.hdf5", "PartType1/Coordinates"), expected);
    }
    EXPECT_THAT(mustRun("convert whole/snapshot_0001.hdf5 plain.txt"),
                HasSubstr("external potentials"));
}

TEST_P(External, MistakesAreNamedWithTheirLine) {
    const auto refused = [](const std::string& potential, const std::vector<std::string>& phrases) {
        writeConfig(potential);
        expectRefusal(on("-c run.yaml"), phrases);
    };
    refused("type: nfw, mass: 1, scale_radius: 1", {"run.yaml, line 2", "needs concentration"});
    refused("type: plumer, mass: 1", {"line 2", "plummer"});
    refused("type: plummer, mass: 1, scale_raduis: 1", {"line 2", "Did you mean scale_radius"});
    refused("type: point_mass, mass: -1", {"line 2", "mass cannot be"});
    refused("type: point_mass, mass: 1, mass: 2", {"given twice"});
    refused("type: point_mass, mass: 1 kpc", {"mass cannot be", "Msun"});
    refused("type: point_mass, mass: 1 Msun", {"G = 1", "--units"});
}

PMSIM_ON_EACH_DEVICE(External);

TEST(ExternalShapes, TheForceIsTheGradientOfThePotentialAndSinglePrecisionKeepsIt) {
    shapes::forEach([]<class Shape>(Shape, int /*index*/) {
        ExternalPotential potential{.shape = std::string(Shape::name)};
        std::copy_n(std::array{2.0, 1.3, 0.6, 0.4, 0.7, 30.0}.begin(), Shape::parameters.size(),
                    potential.parameters.begin());
        const auto exact = ExternalField<double>::at(1.5, {potential}, 2);
        const auto single = ExternalField<float>::at(1.5, {potential}, 2);
        for (int i = 0; i < 200; ++i) {
            RandomStream random(11, i);
            const Vec3f place =
                (random.direction() * std::pow(10, 6 * random.uniform() - 3)).as<float>();
            const Vec3d p = place.as<double>();
            const Vec3d a = exact.gravityAt(p).acceleration;
            const Vec3d d = random.direction() * (1e-4 * norm(p));
            const double change =
                (exact.gravityAt(p + d).potential - exact.gravityAt(p - d).potential) / 2;
            EXPECT_NEAR(change, -dot(a, d), 1e-4 * norm(a) * norm(d)) << Shape::name;
            // Near the centre of an NFW halo or a bar, two terms cancel to a thousandth.
            EXPECT_LT(norm(single.gravityAt(place).acceleration.as<double>() - a), 3e-4 * norm(a))
                << Shape::name;
        }
    });
}

}  // namespace
}  // namespace pmsim::test
