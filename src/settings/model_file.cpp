#include "settings/model_file.hpp"

#include <algorithm>

#include "models/models.hpp"
#include "settings/yaml.hpp"

namespace pmsim {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string_view>;

constexpr std::size_t maxMembers = 64;

Keys joined(Keys first, const Keys& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Keys systemKeys() {
    return {"disc", "bulge", "halo", "quiet_start", "builtin", "particles"};
}

YamlSection openModel(const fs::path& path) {
    return {parseYaml(readYamlText(path), path), path, "the model"};
}

class RecipeReader {
public:
    explicit RecipeReader(const YamlSection& top) : units_(unitsOf(top)) {}

    [[nodiscard]] Recipe read(const YamlSection& top) const {
        Recipe recipe;
        recipe.units = units_;
        recipe.seed = top.find("seed", codec::seed).value_or(1);
        if (!top.has("galaxies")) {
            recipe.members.push_back(readPlaced(top, readSystem(top)));
            return recipe;
        }
        for (const YamlSection& entry : top.list("galaxies", maxMembers)) {
            const Member member = readMember(entry, top.has("orbit"));
            // Two that are both said to be there are meant to be.
            if (!top.has("orbit") && !entry.has("position") &&
                std::ranges::count(recipe.members, member.position, &Member::position) > 0) {
                entry.reject(
                    "would lie on top of another. Give it a position, or the two an orbit.");
            }
            recipe.members.push_back(member);
        }
        if (recipe.members.empty()) top.reject("galaxies", "is empty. List at least one.");
        if (top.has("orbit")) {
            if (recipe.members.size() != 2) {
                top.reject("orbit",
                           "is for two galaxies. Otherwise give each a position and a velocity.");
            }
            recipe.orbit = readOrbit(top.section("orbit"));
        }
        return recipe;
    }

private:
    /// Also checks the keys of a whole file.
    static Units unitsOf(const YamlSection& top) {
        const Keys own{"units", "seed", "galaxies"};
        top.allowOnly(top.has("galaxies")
                          ? joined(own, {"orbit"})
                          : joined(joined(own, systemKeys()),
                                   {"inclination", "node", "position", "velocity"}));
        if (top.has("builtin") && !top.has("units")) return Units::nbody();
        return top.get("units", codec::unitSystem).units;
    }

    [[nodiscard]] double positive(const YamlSection& section, std::string_view key,
                                  Dimension dimension) const {
        Quantity quantity = section.get(key, codec::Measure{dimension, codec::positiveNumber});
        return toRunUnits(quantity, dimension, units_, section.subject(key));
    }

    [[nodiscard]] std::optional<double> softeningOf(const YamlSection& section) const {
        if (!section.has("softening")) return std::nullopt;
        return positive(section, "softening", Dimension::Length);
    }

    [[nodiscard]] Vec3d vector(const YamlSection& section, std::string_view key,
                               Dimension dimension) const {
        auto triple = section.find(key, codec::Triple{dimension});
        return triple ? toRunUnits(*triple, dimension, units_, section.subject(key)) : Vec3d{};
    }

    [[nodiscard]] DiscModel readDisc(const YamlSection& section) const {
        section.allowOnly(
            {"particles", "mass", "scale_length", "scale_height", "toomre_q", "softening"});
        const DiscModel disc{.count = section.get("particles", codec::particleCount),
                             .mass = positive(section, "mass", Dimension::Mass),
                             .scaleLength = positive(section, "scale_length", Dimension::Length),
                             .scaleHeight = positive(section, "scale_height", Dimension::Length),
                             .toomreQ = section.get("toomre_q", codec::positiveNumber),
                             .softening = softeningOf(section)};
        if (disc.scaleHeight > disc.scaleLength || disc.scaleHeight < 1e-3 * disc.scaleLength) {
            section.reject("scale_height",
                           "must be from 0.001 to 1 times the scale_length. Check its unit.");
        }
        return disc;
    }

    [[nodiscard]] SphereModel readSphere(const YamlSection& section) const {
        section.allowOnly({"profile", "particles", "rigid", "mass", "scale_radius", "concentration",
                           "truncation", "softening"});
        SphereModel sphere;
        sphere.profile = section.get("profile", codec::Choice{sphereProfileNames});
        sphere.mass = positive(section, "mass", Dimension::Mass);
        sphere.scaleRadius = positive(section, "scale_radius", Dimension::Length);
        const bool nfw = sphere.profile == SphereProfile::Nfw;
        if (nfw) sphere.concentration = section.get("concentration", codec::positiveNumber);
        if (!nfw && section.has("concentration"))
            section.reject("concentration", "is only for nfw. Remove it.");

        if (section.find("rigid", codec::trueOrFalse).value_or(false)) {
            for (const char* key : {"particles", "truncation", "softening"}) {
                if (section.has(key))
                    section.reject(key, "is not for a rigid component. Remove it.");
            }
            return sphere;
        }
        sphere.count = section.get("particles", codec::particleCount);
        sphere.softening = softeningOf(section);
        if (nfw) sphere.truncation = sphere.concentration * sphere.scaleRadius;
        if (section.has("truncation"))
            sphere.truncation = positive(section, "truncation", Dimension::Length);
        return sphere;
    }

    [[nodiscard]] Member readBuiltIn(const YamlSection& section) const {
        for (const char* key : {"disc", "bulge", "halo", "quiet_start"})
            if (section.has(key)) section.reject(key, "cannot go with a builtin model. Keep one.");
        if (units_ != Units::nbody())
            section.reject("builtin", "models have G = 1. Use units: nbody.");
        const ModelMaker maker = section.get("builtin", codec::Choice{builtInModels});
        const std::int64_t count = section.get("particles", codec::particleCount);
        return {BuiltInModel{std::string(nameOf(builtInModels, maker)), count}};
    }

    [[nodiscard]] Member readSystem(const YamlSection& section) const {
        if (section.has("builtin")) return readBuiltIn(section);
        if (section.has("particles"))
            section.reject("particles", "belongs in the disc, bulge or halo.");
        GalaxyModel galaxy;
        if (section.has("disc")) galaxy.disc = readDisc(section.section("disc"));
        if (section.has("bulge")) galaxy.bulge = readSphere(section.section("bulge"));
        if (section.has("halo")) galaxy.halo = readSphere(section.section("halo"));
        galaxy.quietStart = section.find("quiet_start", codec::trueOrFalse).value_or(false);
        const auto isLive = [](const auto& sphere) { return sphere && !sphere->isRigid(); };
        if (!galaxy.disc && !isLive(galaxy.bulge) && !isLive(galaxy.halo)) {
            section.reject(
                "has no particles. Give it a disc, or a bulge or halo that is not rigid.");
        }
        return {galaxy};
    }

    [[nodiscard]] Member readOtherModel(const YamlSection& entry) const {
        const YamlSection other = openModel(entry.path("model"));
        for (const char* key : {"galaxies", "inclination", "node", "position", "velocity"}) {
            if (other.has(key))
                other.reject(key, "cannot be in a model that another places. Move it there.");
        }
        if (unitsOf(other) != units_)
            entry.reject("model", "has other units than this file. Use the same in both.");
        return readSystem(other);
    }

    [[nodiscard]] Member readMember(const YamlSection& entry, bool onOrbit) const {
        const Keys placing{"inclination", "node", "position", "velocity"};
        for (const char* key : {"position", "velocity"})
            if (onOrbit && entry.has(key)) entry.reject(key, "is set by the orbit. Keep one.");
        if (entry.has("file")) {
            entry.allowOnly(joined(placing, {"file"}));
            return readPlaced(entry, {entry.path("file")});
        }
        entry.allowOnly(joined(
            placing, entry.has("model") ? Keys{"model"} : joined(systemKeys(), {"model", "file"})));
        return readPlaced(entry, entry.has("model") ? readOtherModel(entry) : readSystem(entry));
    }

    [[nodiscard]] Member readPlaced(const YamlSection& entry, Member member) const {
        member.origin = entry.origin();
        member.inclination = entry.find("inclination", codec::angle).value_or(0);
        member.node = entry.find("node", codec::angle).value_or(0);
        member.position = vector(entry, "position", Dimension::Length);
        member.velocity = vector(entry, "velocity", Dimension::Velocity);
        return member;
    }

    [[nodiscard]] Orbit readOrbit(const YamlSection& section) const {
        section.allowOnly({"pericentre", "eccentricity", "separation"});
        const Orbit orbit{.pericentre = positive(section, "pericentre", Dimension::Length),
                          .eccentricity = section.get(
                              "eccentricity", codec::Number{codec::Number::Sign::NotNegative}),
                          .separation = positive(section, "separation", Dimension::Length)};
        const double e = orbit.eccentricity;
        if (orbit.separation < orbit.pericentre)
            section.reject("separation", "is less than the pericentre. Raise it.");
        if (orbit.separation * (1 - e) > orbit.pericentre * (1 + e) * (1 + 1e-9)) {
            section.reject(
                "separation",
                fmt::format("is beyond the apocentre, {:g}. Lower it, or raise the eccentricity.",
                            orbit.pericentre * (1 + e) / (1 - e)));
        }
        return orbit;
    }

    Units units_;
};

}  // namespace

Recipe readRecipe(const fs::path& path) {
    const YamlSection top = openModel(path);
    return RecipeReader(top).read(top);
}

}  // namespace pmsim
