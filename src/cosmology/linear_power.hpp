// Linear matter power spectra, with k in h/Mpc and P in (Mpc/h)^3.
#pragma once

#include <span>
#include <vector>

namespace pmsim {

struct PowerSample {
    double k;
    double power;
};

/// Interpolates log P in log k.
class LinearPower {
public:
    /// At least two positive samples, in ascending order of k.
    explicit LinearPower(std::span<const PowerSample> samples);

    [[nodiscard]] double operator()(double k) const;
    [[nodiscard]] double leastK() const;
    [[nodiscard]] double mostK() const;

    /// The rms of the density contrast in spheres of 8 Mpc/h, from the least k of the samples up to
    /// their most, or to 2 along the last two.
    [[nodiscard]] double sigma8() const;

private:
    std::vector<double> logK_;
    std::vector<double> logPower_;
};

struct PrimordialUniverse {
    double omegaMatter;
    double omegaBaryon;
    double hubble;
    double spectralIndex;
};

/// Eisenstein and Hu's (1998) fit, with its baryon oscillations and an arbitrary amplitude.
LinearPower eisensteinHuPower(const PrimordialUniverse& universe);

}  // namespace pmsim
