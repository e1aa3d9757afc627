#pragma once

namespace pmsim {

struct Cosmology {
    double omegaMatter = 0;
    double omegaLambda = 0;
    double hubble = 1;  ///< h, in units of 100 km/s/Mpc.
    double w0 = -1;     ///< The dark energy has w = w0 + wa (1 - a).
    double wa = 0;
};

}  // namespace pmsim
