#pragma once

namespace pmsim {

/// The radial dispersion below which a thin stellar disc is unstable to rings (Toomre 1964). Q is
/// the actual dispersion over this. `kappa` is the epicyclic frequency.
inline double criticalDispersion(double gTimesSurfaceDensity, double kappa) {
    return 3.36 * gTimesSurfaceDensity / kappa;
}

}  // namespace pmsim
