#pragma once

#include <cstdint>
#include <vector>

namespace pmsim {

/// Equal masses on a cubic lattice that starts at the origin, displaced by a Gaussian random field.
/// They are made on the device of their run, so that they need never be on the host.
struct PerturbedLattice {
    int side;  ///< Particles along each axis.
    double particleMass;

    /// The rms of a mode of the density contrast, by its squared wavenumber in units of 2 pi / box.
    std::vector<float> amplitudes;
    std::uint64_t seed;
    bool fixed;   ///< Every mode has just its rms amplitude.
    bool paired;  ///< Every mode has the opposite sign.

    double
        secondOrder;  ///< The second-order growth over the square of the first; 0 for Zel'dovich.
    double firstOrderVelocity;  ///< Per unit of each order's displacement.
    double secondOrderVelocity;

    [[nodiscard]] std::int64_t count() const { return std::int64_t{side} * side * side; }
};

}  // namespace pmsim
