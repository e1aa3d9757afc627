#pragma once

#include <cmath>

namespace pmsim {

namespace cgs {
inline constexpr double gravitationalConstant = 6.6743e-8;
inline constexpr double kiloparsec = 3.0856775814913673e21;
inline constexpr double solarMass = 1.98841e33;
inline constexpr double gigayear = 3.15576e16;
}  // namespace cgs

/// The code units of length, mass and velocity in cgs, and G expressed in them.
struct Units {
    double length;
    double mass;
    double velocity;
    double gravitationalConstant;

    [[nodiscard]] double time() const { return length / velocity; }

    /// G = 1. Viewers have no dimensionless mode, so the nominal scale is 1 kpc and 1e10 Msun.
    static Units nbody() {
        const double mass = 1e10 * cgs::solarMass;
        return {.length = cgs::kiloparsec,
                .mass = mass,
                .velocity = std::sqrt(cgs::gravitationalConstant * mass / cgs::kiloparsec),
                .gravitationalConstant = 1};
    }
};

}  // namespace pmsim
