// Gravity as four arrays, for SIMD across nodes or particles. Interpolation wants it as records
// instead, and compilers convert between the two number by number.
#pragma once

#include <array>
#include <cstring>

#include "physics/gravity.hpp"

namespace pmsim::cpu {

PMSIM_HD void transpose(Quad& a, Quad& b, Quad& c, Quad& d) {
    const Quad lowAb = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Quad lowCd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Quad highAb = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Quad highCd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    a = __builtin_shufflevector(lowAb, lowCd, 0, 1, 4, 5);
    b = __builtin_shufflevector(lowAb, lowCd, 2, 3, 6, 7);
    c = __builtin_shufflevector(highAb, highCd, 0, 1, 4, 5);
    d = __builtin_shufflevector(highAb, highCd, 2, 3, 6, 7);
}

/// `Size` is a multiple of four.
template <int Size>
struct alignas(64) GravityColumns {
    std::array<float, Size> x, y, z, w;

    PMSIM_HD void toRecords(Quad* records) const {
        for (int n = 0; n < Size; n += 4) {
            Quad a = load(x, n);
            Quad b = load(y, n);
            Quad c = load(z, n);
            Quad d = load(w, n);
            transpose(a, b, c, d);
            records[n] = a;
            records[n + 1] = b;
            records[n + 2] = c;
            records[n + 3] = d;
        }
    }

    /// Takes whole fours of records, so up to three more than `count`.
    PMSIM_HD void fromRecords(const Quad* records, int count) {
        for (int n = 0; n < count; n += 4) {
            Quad a = records[n];
            Quad b = records[n + 1];
            Quad c = records[n + 2];
            Quad d = records[n + 3];
            transpose(a, b, c, d);
            std::memcpy(&x[n], &a, sizeof(Quad));
            std::memcpy(&y[n], &b, sizeof(Quad));
            std::memcpy(&z[n], &c, sizeof(Quad));
            std::memcpy(&w[n], &d, sizeof(Quad));
        }
    }

    [[nodiscard]] PMSIM_HD Gravity gravity(int n) const { return {{x[n], y[n], z[n]}, w[n]}; }

    PMSIM_HD void set(int n, const Gravity& gravity) {
        x[n] = gravity.acceleration.x;
        y[n] = gravity.acceleration.y;
        z[n] = gravity.acceleration.z;
        w[n] = gravity.potential;
    }

private:
    PMSIM_HD static Quad load(const std::array<float, Size>& column, int first) {
        Quad quad;
        std::memcpy(&quad, &column[first], sizeof(Quad));
        return quad;
    }
};

}  // namespace pmsim::cpu
