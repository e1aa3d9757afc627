#pragma once

#include <vector>

namespace pmsim {

/// The modes from n up to n + 1 times the box's fundamental wavenumber.
struct PowerBin {
    double k;  ///< Their mean.
    double power;
    double modes;  ///< Independent ones: k and -k count once.
};

struct PowerSpectrum {
    std::vector<PowerBin> bins;  ///< From n = 1 up to the mesh's Nyquist frequency.
    double shotNoise;            ///< What a Poisson sample would add. It is not subtracted.
};

}  // namespace pmsim
