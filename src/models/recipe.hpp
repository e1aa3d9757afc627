// What a model file describes, in its own units.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/names.hpp"
#include "core/units.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// Density exp(-R / scaleLength) sech^2(z / scaleHeight), turning anticlockwise seen from +z.
struct DiscModel {
    std::int64_t count;
    double mass;
    double scaleLength;
    double scaleHeight;
    double toomreQ;  ///< At every radius.
    std::optional<double> softening{};
};

enum class SphereProfile : std::uint8_t { Plummer, Hernquist, Nfw };

/// The names are those of the same shapes of external potential.
inline constexpr NameTable<SphereProfile, 3> sphereProfileNames{
    {{"hernquist", SphereProfile::Hernquist},
     {"plummer", SphereProfile::Plummer},
     {"nfw", SphereProfile::Nfw}}};

struct SphereModel {
    std::int64_t count = 0;  ///< 0 if rigid.
    SphereProfile profile{};
    double mass = 0;  ///< Before truncation. For NFW, within `concentration` scale radii.
    double scaleRadius = 0;
    double concentration = 0;
    std::optional<double> truncation;  ///< The density is multiplied by exp(-(r / truncation)^2).
    std::optional<double> softening{};

    [[nodiscard]] bool isRigid() const { return count == 0; }
};

struct GalaxyModel {
    std::optional<DiscModel> disc;
    std::optional<SphereModel> bulge;
    std::optional<SphereModel> halo;
    bool quietStart = false;
};

struct BuiltInModel {
    std::string name;
    std::int64_t count;
};

/// One system of a recipe, and where it goes.
struct Member {
    std::variant<GalaxyModel, BuiltInModel, std::filesystem::path> source;
    std::string origin{};    ///< Where it was described, for messages.
    double inclination = 0;  ///< Degrees about x, and then `node` degrees about z.
    double node = 0;
    Vec3d position{};
    Vec3d velocity{};
};

/// The Kepler orbit of two members as point masses: anticlockwise in the xy plane, and closing.
struct Orbit {
    double pericentre;
    double eccentricity;
    double separation;
};

struct Recipe {
    Units units = Units::nbody();
    std::uint64_t seed = 1;
    std::vector<Member> members;
    std::optional<Orbit> orbit;

    /// Scales the counts of what is generated, so that they add up to `total`.
    void setParticleCount(std::int64_t total);

    /// Of what is generated, without the members that are files.
    [[nodiscard]] std::int64_t particleCount() const;
};

}  // namespace pmsim
