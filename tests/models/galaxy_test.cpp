// Galaxy models, made as users make them, against the equations that they are to solve.
#include <omp.h>

#include <numbers>

#include "cpu/particles/host_stats.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "observe/sample.hpp"
#include "observe/structure.hpp"
#include "particles/mass_range.hpp"
#include "physics/external_field.hpp"
#include "tests/support/command_test.hpp"
#include "tests/support/reference_pairs.hpp"
#include "tests/support/samples.hpp"

namespace pmsim::test {
namespace {

constexpr std::string_view disc =
    "{particles: 12000, mass: 1, scale_length: 1, scale_height: 0.2, toomre_q: 1.5}";

class Galaxies : public testing::Test {
protected:
    static Snapshot make(const std::string& model, const std::string& flags = "") {
        writeFile("model.yaml", model);
        mustRun("ic model.yaml -o model.hdf5 --overwrite " + flags);
        return readParticleFile("model.hdf5").snapshot;
    }

    static void expectRefused(const std::string& model, const std::vector<std::string>& phrases) {
        writeFile("model.yaml", model);
        expectRefusal("ic model.yaml -o model.hdf5", phrases);
    }

private:
    Workspace workspace_;
};

/// Along each axis, the mean v^2 over the mean of -x a, which is 1 in equilibrium.
Vec3d virialRatios(const Snapshot& snapshot, int type) {
    std::vector<std::size_t> sample = sampleIndices(snapshot.countByType[type], 3000);
    for (std::size_t& i : sample) i += snapshot.firstOfType(type);
    const std::vector<Vec3d> own = exactAccelerations(snapshot, sample, 1, Softening::of(0.02));
    const auto field = ExternalField<double>::at(0, snapshot.external, 1);
    Vec3d motion{};
    Vec3d pull{};
    for (std::size_t n = 0; n < sample.size(); ++n) {
        const Vec3d x = particlesOf(snapshot).position[sample[n]].as<double>();
        const Vec3d v = particlesOf(snapshot).velocity[sample[n]].as<double>();
        motion += productOf(v, v);
        pull -= productOf(x, own[n] + field.gravityAt(x).acceleration);
    }
    return {motion.x / pull.x, motion.y / pull.y, motion.z / pull.z};
}

TEST_F(Galaxies, EddingtonInversionGivesPlummersDispersion) {
    const Snapshot sphere =
        make("units: nbody\nhalo: {profile: plummer, particles: 1e5, mass: 1, scale_radius: 1}");
    const Particles<float>& particles = particlesOf(sphere);
    // In units of the escape speed, v^2 has the mean 1/4 and v^4 5/56 at every radius.
    std::array<std::array<double, 3>, 3> moments{};
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const double r = norm(particles.position[i]);
        const double q = dot(particles.velocity[i], particles.velocity[i]) * std::hypot(1, r) / 2;
        auto& [count, second, fourth] = moments[(r > 0.9 ? 1 : 0) + (r > 2 ? 1 : 0)];
        count += 1;
        second += q;
        fourth += q * q;
    }
    for (const auto& [count, second, fourth] : moments) {
        // Four standard errors.
        EXPECT_NEAR(second / count, 0.25, 0.004);
        EXPECT_NEAR(fourth / count, 5.0 / 56, 0.003);
    }
    EXPECT_NEAR(moments[2][0] / 1e5, 1 - 8 / std::pow(5, 1.5), 0.006);
}

TEST_F(Galaxies, EachComponentIsInEquilibriumWithAllTheOthers) {
    for (const std::string halo : {"particles: 12000, truncation: 12", "rigid: true"}) {
        const Snapshot galaxy = make(fmt::format(R"(units: nbody
disc: {}
bulge: {{profile: hernquist, particles: 6000, mass: 0.3, scale_radius: 0.3}}
halo: {{profile: nfw, mass: 15, scale_radius: 6, concentration: 10, {}}}
)",
                                                 disc, halo));
        // A sample of 3000 leaves 2 to 3% on each. The disc flattens the others' potential, so for
        // them only the mean over the axes holds.
        const Vec3d ofDisc = virialRatios(galaxy, discType);
        EXPECT_NEAR((ofDisc.x + ofDisc.y) / 2, 1, 0.04) << halo;
        EXPECT_NEAR(ofDisc.z, 1, 0.1) << halo;
        for (const int type : {haloType, bulgeType}) {
            if (galaxy.countByType[type] == 0) continue;
            EXPECT_NEAR(dot(virialRatios(galaxy, type), Vec3d{1, 1, 1}) / 3, 1, 0.06)
                << halo << type;
        }
        EXPECT_EQ(galaxy.external.size(), galaxy.countByType[haloType] == 0 ? 1 : 0);
    }
}

TEST_F(Galaxies, AQuietStartHasNoLowHarmonicsAndNoThreadCountMatters) {
    const std::string model = fmt::format("units: nbody\ndisc: {}\nquiet_start: ", disc);
    const auto strongest = [](const Snapshot& snapshot) {
        return std::ranges::max(Structure::about({}, statsOf(snapshot), 0, {}).amplitudes);
    };
    const Snapshot quiet = make(model + "true");
    EXPECT_LT(strongest(quiet), 1e-5);
    EXPECT_GT(strongest(make(model + "false")), 3e-3);

    const int threads = omp_get_max_threads();
    omp_set_num_threads(3);
    EXPECT_TRUE(sameState(make(model + "true"), quiet));
    omp_set_num_threads(threads);
    EXPECT_FALSE(sameState(make(model + "true", "--seed 2"), quiet));
    EXPECT_EQ(make(model + "true", "-n 1001").size(), 1001);
}

TEST_F(Galaxies, AModelAndAFileArePlacedOnTheirOrbit) {
    make(
        "units: pc, Msun, km/s\nposition: [9000, 0, 0]\nvelocity: [0, 50, 0]\n"
        "bulge: {profile: plummer, particles: 4000, mass: 3e10, scale_radius: 1000}");
    std::filesystem::rename("model.hdf5", "dwarf.hdf5");
    writeFile("spiral.yaml", fmt::format("units: galactic\nquiet_start: yes\ndisc: {}", disc));
    const Snapshot pair = make(R"(units: galactic
orbit: {pericentre: 10, eccentricity: 0.8, separation: 50 kpc}
galaxies:
  - {model: spiral.yaml, inclination: 30, node: 90}
  - {file: dwarf.hdf5}
)");
    ASSERT_EQ(pair.countByType, (std::array<std::uint64_t, 6>{0, 0, 12000, 4000, 0, 0}));
    EXPECT_NEAR(massRangeOf(pair).total, 4, 1e-5);

    const Structure spiral = Structure::of(statsOf(pair), 0, TypeSelection{1U << discType});
    const Structure dwarf = Structure::of(statsOf(pair), 0, TypeSelection{1U << bulgeType});
    EXPECT_LT(norm(spiral.plane.z - Vec3d{0.5, 0, std::sqrt(0.75)}), 1e-3);
    const Vec3d r = dwarf.centre - spiral.centre;
    const Vec3d v = dwarf.velocity - spiral.velocity;
    const double mu = 4 * Units::galactic().gravitationalConstant;
    const double e = norm(cross(v, cross(r, v)) * (1 / mu) - r * (1 / norm(r)));
    // The dwarf's centre and velocity are measured from 4000 particles.
    EXPECT_NEAR(norm(r), 50, 0.2);
    EXPECT_NEAR(e, 0.8, 0.01);
    EXPECT_NEAR(square(cross(r, v).z) / mu / (1 + e), 10, 0.3);
    EXPECT_LT(dot(r, v), 0);
    EXPECT_GT(cross(r, v).z, 0);
}

TEST_F(Galaxies, EveryRecipeMakesItsModel) {
    for (const auto& recipe :
         std::filesystem::directory_iterator(PMSIM_SOURCE_DIR "/initial_conditions")) {
        if (recipe.path().extension() == ".yaml") {
            EXPECT_EQ(make(contentsOf(recipe.path()), "-n 3000").size(), 3000) << recipe.path();
        }
    }
}

TEST_F(Galaxies, MistakesAreNamedWithTheirLine) {
    const std::string top = fmt::format("units: nbody\ndisc: {}\n", disc);
    expectRefused(fmt::format("disc: {}", disc), {"model.yaml, line 1", "needs units"});
    expectRefused(top + "buldge: {}", {"line 3", "Did you mean bulge"});
    expectRefused(top + "halo:\n  profile: nfw\n  mass: 1\n  scale_radius: 2",
                  {"line 4", "needs concentration"});
    expectRefused(top + "halo: {profile: plummer, mass: 1, scale_radius: 2 kpc}",
                  {"line 3", "G = 1"});
    expectRefused(
        top + "inclination: 30\nhalo: {profile: plummer, mass: 1, scale_radius: 2, rigid: true}",
        {"rigid", "Make it live"});
    expectRefused(
        "units: nbody\ndisc: {particles: 9, mass: 1, scale_length: 1, scale_height: 0.1, toomre_q: "
        "9}",
        {"too hot", "toomre_q"});
    expectRefused(
        "units: nbody\nbulge: {profile: plummer, particles: 9, mass: 0.01, scale_radius: 1}\n"
        "halo: {profile: hernquist, particles: 9, mass: 9, scale_radius: 0.1}",
        {"bulge has no isotropic equilibrium"});
    expectRefused(
        "units: nbody\norbit: {pericentre: 1, eccentricity: 0.5, separation: 4}\n"
        "galaxies: [{builtin: plummer, particles: 9}, {builtin: plummer, particles: 9}]",
        {"line 2", "apocentre, 3"});
    expectRefused("units: galactic\nhalo: {profile: plummer, mass: 1e12}",
                  {"line 2", "Write Msun"});
    expectRefused(
        "units: nbody\ngalaxies: [{builtin: plummer, particles: 9}, {builtin: plummer, particles: "
        "9}]",
        {"on top of another"});
    expectRefused("units: nbody\ngalaxies: [{model: model.yaml}]",
                  {"cannot be in a model that another places"});

    writeFile("model.yaml",
              top + "halo: {profile: plummer, mass: 1, scale_radius: 2, rigid: true}");
    expectRefusal("ic model.yaml -o model.gadget", {"rigid", "HDF5"});
}

}  // namespace
}  // namespace pmsim::test
