// The factor that takes the unnormalised transform of the mass per cell to that of the potential.
// A solver cuts the spectrum into pencils along x, and takes them in bundles.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/host_device.hpp"

namespace pmsim {

inline constexpr int pencilsPerBundle = 16;

/// One axis's or one pencil's part in a periodic Green's function, which is the product of the
/// weights over the sum of the eigenvalues, and 0 for the mean.
struct GreenTerms {
    const float* eigenvalue;
    const float* weight;
};

/// It reads the tables of a `GreenStore`, on the host or device.
struct GreenFunction {
    GreenTerms alongX;
    GreenTerms ofPencil;
    /// An isolated mesh's values, as [bundle][|kx|][pencil in the bundle]; null if periodic.
    const float* table;
    int length;  ///< Of the transform along x.
    float*
        energyOfPencil;  ///< A solve leaves here each pencil's sum of this function times |mode|^2.

    /// For the pencils from `first` on, which starts a bundle.
    [[nodiscard]] GreenFunction from(int first) const {
        GreenFunction rest = *this;
        rest.energyOfPencil += first;
        if (table != nullptr) {
            rest.table += std::int64_t{first} * (length / 2 + 1);
        } else {
            rest.ofPencil = {ofPencil.eigenvalue + first, ofPencil.weight + first};
        }
        return rest;
    }

    /// `load(address)` gives a float, or a SIMD vector for the bundle that starts at `pencil`.
    template <class ParticleLoad>
    PMSIM_HD auto operator()(int kx, int pencil, const ParticleLoad& load) const {
        if (table != nullptr) {
            const std::int64_t row = std::int64_t{pencil / pencilsPerBundle} * (length / 2 + 1) +
                                     std::min(kx, length - kx);
            return load(table + (row * pencilsPerBundle + pencil % pencilsPerBundle));
        }
        const auto sum = load(ofPencil.eigenvalue + pencil) + alongX.eigenvalue[kx];
        const auto weight = load(ofPencil.weight + pencil) * alongX.weight[kx];
#ifdef __CUDA_ARCH__  // Two instructions in place of a dozen, and good to 2 ulp.
        return sum > 0 ? __fdividef(weight, sum) : sum;
#else
        return sum > 0 ? weight / sum : sum;
#endif
    }

    PMSIM_HD float operator()(int kx, int pencil) const {
        return (*this)(kx, pencil, [](const float* address) { return *address; });
    }
};

}  // namespace pmsim
