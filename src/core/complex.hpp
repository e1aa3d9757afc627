#pragma once

#include <array>

#include "core/arithmetic.hpp"

namespace pmsim {

/// `Number` is float, or a SIMD vector of floats. The layout is that of FFTW and cuFFT.
template <class Number>
struct alignas(sizeof(Number) < 8 ? 8 : 64) ComplexOf {
    Number re, im;

    PMSIM_HD ComplexOf operator+(const ComplexOf& other) const {
        return {re + other.re, im + other.im};
    }
    PMSIM_HD ComplexOf operator-(const ComplexOf& other) const {
        return {re - other.re, im - other.im};
    }

    template <class Factor>
    [[nodiscard]] PMSIM_HD ComplexOf scaled(const Factor& factor) const {
        return {re * factor, im * factor};
    }

    [[nodiscard]] PMSIM_HD ComplexOf times(const ComplexOf<float>& w) const {
        if constexpr (std::is_same_v<Number, float>) {
            return {mulAdd(re, w.re, -im * w.im), mulAdd(re, w.im, im * w.re)};
        } else {
            return {re * w.re - im * w.im, re * w.im + im * w.re};
        }
    }

    [[nodiscard]] PMSIM_HD Number dot(const ComplexOf& other) const {
        return re * other.re + im * other.im;
    }

    [[nodiscard]] PMSIM_HD ComplexOf timesMinusI() const { return {im, -re}; }

    /// Exchanging the parts before and after a forward transform makes it the inverse one.
    [[nodiscard]] PMSIM_HD ComplexOf exchanged() const { return {im, re}; }
};

using Complex = ComplexOf<float>;

/// The mode k of two real sequences a and b, from the modes k and -k of a + i b.
PMSIM_HD std::array<Complex, 2> separated(const Complex& mode, const Complex& mirror) {
    return {{{0.5F * (mode.re + mirror.re), 0.5F * (mode.im - mirror.im)},
             {0.5F * (mode.im + mirror.im), 0.5F * (mirror.re - mode.re)}}};
}

}  // namespace pmsim
