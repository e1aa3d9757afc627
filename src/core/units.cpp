#include "core/units.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace pmsim {
namespace {

struct Unit {
    std::string_view name;
    Dimension dimension;
    double inCgs;
};

constexpr std::array knownUnits{
    Unit{"cm", Dimension::Length, 1},
    Unit{"m", Dimension::Length, 100},
    Unit{"km", Dimension::Length, cgs::kilometre},
    Unit{"AU", Dimension::Length, 1.495978707e13},
    Unit{"pc", Dimension::Length, cgs::parsec},
    Unit{"kpc", Dimension::Length, cgs::kiloparsec},
    Unit{"Mpc", Dimension::Length, cgs::megaparsec},
    Unit{"g", Dimension::Mass, 1},
    Unit{"kg", Dimension::Mass, 1000},
    Unit{"Msun", Dimension::Mass, cgs::solarMass},
    Unit{"Msol", Dimension::Mass, cgs::solarMass},
    Unit{"M_sun", Dimension::Mass, cgs::solarMass},
    Unit{"s", Dimension::Time, 1},
    Unit{"min", Dimension::Time, 60},
    Unit{"h", Dimension::Time, 3600},
    Unit{"day", Dimension::Time, 86400},
    Unit{"yr", Dimension::Time, cgs::year},
    Unit{"kyr", Dimension::Time, 1e3 * cgs::year},
    Unit{"Myr", Dimension::Time, 1e6 * cgs::year},
    Unit{"Gyr", Dimension::Time, cgs::gigayear},
};

}  // namespace

double Units::of(Dimension dimension) const {
    if (dimension == Dimension::Length) return length;
    if (dimension == Dimension::Mass) return mass;
    if (dimension == Dimension::Velocity) return velocity;
    return dimension == Dimension::Time ? time() : 1 / time();
}

std::string describe(const Units& units) {
    if (units == Units::nbody()) return "nbody, G = 1";
    return fmt::format("{:.4g} kpc, {:.4g} Msun, {:.4g} km/s, G = {:.6g}",
                       units.length / cgs::kiloparsec, units.mass / cgs::solarMass,
                       units.velocity / cgs::kilometre, units.gravitationalConstant);
}

std::optional<double> unitInCgs(std::string_view text, Dimension dimension) {
    if (dimension == Dimension::Velocity || dimension == Dimension::Rate) {
        const bool rate = dimension == Dimension::Rate;
        const std::size_t slash = text.rfind('/');
        if (slash == std::string_view::npos) return std::nullopt;
        const auto above =
            unitInCgs(text.substr(0, slash), rate ? Dimension::Velocity : Dimension::Length);
        const auto below =
            unitInCgs(text.substr(slash + 1), rate ? Dimension::Length : Dimension::Time);
        return above && below ? std::optional(*above / *below) : std::nullopt;
    }
    const std::string lower = lowerCase(trimmed(text));
    for (const Unit& unit : knownUnits) {
        if (unit.dimension != dimension || !lower.ends_with(lowerCase(unit.name))) continue;
        const auto factor =
            trimmed(std::string_view(lower).substr(0, lower.size() - unit.name.size()));
        if (factor.empty()) return unit.inCgs;
        if (const auto number = parseNumber(factor)) return *number * unit.inCgs;
    }
    return std::nullopt;
}

std::string unitNames(Dimension dimension) {
    if (dimension == Dimension::Velocity) return "such as km/s";
    if (dimension == Dimension::Rate) return "such as km/s/kpc";
    std::string names;
    for (const Unit& unit : knownUnits) {
        if (unit.dimension == dimension)
            names += fmt::format("{}{}", names.empty() ? "" : ", ", unit.name);
    }
    return names;
}

}  // namespace pmsim
