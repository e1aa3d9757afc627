#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>

namespace pmsim {

namespace cgs {
inline constexpr double gravitationalConstant = 6.6743e-8;
inline constexpr double kilometre = 1e5;
inline constexpr double parsec = 3.0856775814913673e18;
inline constexpr double kiloparsec = 1e3 * parsec;
inline constexpr double megaparsec = 1e6 * parsec;
inline constexpr double solarMass = 1.98841e33;
inline constexpr double year = 3.15576e7;
inline constexpr double gigayear = 1e9 * year;
}  // namespace cgs

enum class Dimension : std::uint8_t { Length, Mass, Time, Velocity, Rate };

/// The code units of length, mass and velocity in cgs, and G expressed in them. In a cosmological
/// snapshot, lengths and masses are in these units over h.
struct Units {
    double length;
    double mass;
    double velocity;
    double gravitationalConstant;

    [[nodiscard]] double time() const { return length / velocity; }

    /// 100 km/s/Mpc, which is H0 in units over h.
    [[nodiscard]] double hubbleConstant() const {
        return 100 * cgs::kilometre / cgs::megaparsec * time();
    }

    /// Likewise.
    [[nodiscard]] double criticalDensity() const {
        return 3 * hubbleConstant() * hubbleConstant() /
               (8 * std::numbers::pi * gravitationalConstant);
    }

    /// The code unit of any dimension, in cgs.
    [[nodiscard]] double of(Dimension dimension) const;

    static Units physical(double length, double mass, double velocity) {
        return {length, mass, velocity,
                cgs::gravitationalConstant * mass / (length * velocity * velocity)};
    }
    static Units galactic() {
        return physical(cgs::kiloparsec, 1e10 * cgs::solarMass, cgs::kilometre);
    }
    static Units cosmological() {
        return physical(cgs::megaparsec, 1e10 * cgs::solarMass, cgs::kilometre);
    }

    /// G = 1. Viewers have no dimensionless mode, so the nominal scale is 1 kpc and 1e10 Msun.
    static Units nbody() {
        const double mass = 1e10 * cgs::solarMass;
        return {.length = cgs::kiloparsec,
                .mass = mass,
                .velocity = std::sqrt(cgs::gravitationalConstant * mass / cgs::kiloparsec),
                .gravitationalConstant = 1};
    }

    bool operator==(const Units&) const = default;
};

/// What cosmological files that do not give their units are in, over h.
inline std::array<Units, 4> usualComovingUnits() {
    return {Units::galactic(), Units::cosmological(),
            Units::physical(cgs::kiloparsec, cgs::solarMass, cgs::kilometre),
            Units::physical(cgs::megaparsec, cgs::solarMass, cgs::kilometre)};
}

/// Such as "1 kpc, 1e+10 Msun, 1 km/s, G = 43009".
std::string describe(const Units& units);

/// The size in cgs of a unit such as "kpc", "1e10 Msun", "Myr", "km/s" or "km/s/kpc", in any letter
/// case.
std::optional<double> unitInCgs(std::string_view text, Dimension dimension);

/// The names that `unitInCgs` knows, or an example of them.
std::string unitNames(Dimension dimension);

}  // namespace pmsim
