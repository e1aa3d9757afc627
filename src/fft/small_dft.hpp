// Forward Fourier transforms of a few numbers that stay in registers.
#pragma once

#include <array>
#include <numbers>

#include "core/complex.hpp"

namespace pmsim::dft {

/// exp(-2 pi i Power / Order), by its series: std::cos is not constexpr.
template <int Power, int Order>
PMSIM_HD constexpr Complex rootOfUnity() {
    const double angle = -2 * std::numbers::pi * (Power % Order) / Order;
    double re = 1;
    double im = 0;
    for (int n = 40; n > 0; --n) {
        const double nextRe = 1 - im * angle / n;
        im = re * angle / n;
        re = nextRe;
    }
    return {static_cast<float>(re), static_cast<float>(im)};
}

template <int Power, int Order, class Value>
PMSIM_HD Value rotated(const Value& value) {
    if constexpr (Power == 0) {
        return value;
    } else if constexpr (4 * Power == Order) {
        return value.timesMinusI();
    } else {
        constexpr Complex root = rootOfUnity<Power, Order>();
        return value.times(root);
    }
}

/// For an odd `Size`, the terms n and Size - n share a cosine and a sine.
template <int Size, class Value>
PMSIM_HD std::array<Value, Size> ofOddSize(const std::array<Value, Size>& in) {
    std::array<Value, Size> out{in[0]};
    unrolled<Size / 2>([&](auto lowerK) PMSIM_INLINE {
        constexpr int k = decltype(lowerK)::value + 1;
        Value even = in[0];
        Value odd{};
        unrolled<Size / 2>([&](auto lowerN) PMSIM_INLINE {
            constexpr int n = decltype(lowerN)::value + 1;
            constexpr Complex root = rootOfUnity<k * n, Size>();
            const Value term = (in[n] - in[Size - n]).scaled(root.im);
            even = even + (in[n] + in[Size - n]).scaled(root.re);
            odd = n == 1 ? term : odd + term;
        });
        out[0] = out[0] + (in[k] + in[Size - k]);
        out[k] = even - odd.timesMinusI();
        out[Size - k] = even + odd.timesMinusI();
    });
    return out;
}

template <int Size, class Value>
PMSIM_HD std::array<Value, Size> of(const std::array<Value, Size>& in) {
    if constexpr (Size % 2 != 0) {
        return ofOddSize<Size>(in);
    } else {
        constexpr int half = Size / 2;
        std::array<Value, half> even{};
        std::array<Value, half> odd{};
        unrolled<half>([&](auto index) PMSIM_INLINE {
            constexpr int n = decltype(index)::value;
            even[n] = in[n] + in[n + half];
            odd[n] = rotated<n, Size>(in[n] - in[n + half]);
        });
        even = of<half>(even);
        odd = of<half>(odd);
        std::array<Value, Size> out{};
        PMSIM_UNROLL
        for (int k = 0; k < Size; ++k) out[k] = k % 2 == 0 ? even[k / 2] : odd[k / 2];
        return out;
    }
}

}  // namespace pmsim::dft
