// Highway includes this once for each instruction set, so it has that library's kind of guard.
#if defined(PMSIM_CPU_PACK_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef PMSIM_CPU_PACK_HPP
#undef PMSIM_CPU_PACK_HPP
#else
#define PMSIM_CPU_PACK_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <type_traits>

#include "core/host_array.hpp"
#include "core/vec3.hpp"

HWY_BEFORE_NAMESPACE();
namespace pmsim::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int mostLanes = 16;

/// A SIMD vector as a `Number` of pair_force.hpp.
template <class Real>
struct Pack {
    using Tag = hn::CappedTag<Real, mostLanes>;
    static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));

    hn::Vec<Tag> value;

#if HWY_ARCH_ARM
    // GCC compiles a defaulted constructor without this pass's instruction set, and then cannot
    // inline that of a NEON vector.
    Pack() {}
    Pack(hn::Vec<Tag> vector) : value(vector) {}
#endif

    static Pack all(Real x) { return {hn::Set(Tag{}, x)}; }
    static Pack load(const Real* from) { return {hn::LoadU(Tag{}, from)}; }
    static Vec3<Pack> all(const Vec3<HostArray<Real>>& columns, int i) {
        return {all(columns.x[i]), all(columns.y[i]), all(columns.z[i])};
    }
    static Vec3<Pack> load(const Vec3<HostArray<Real>>& columns, int i) {
        return {load(&columns.x[i]), load(&columns.y[i]), load(&columns.z[i])};
    }

    /// Positive in every lane but `lane`, which need not exist.
    static Pack allBut(int lane) { return {hn::Abs(hn::Iota(Tag{}, static_cast<Real>(-lane)))}; }

    [[nodiscard]] Real sum() const { return hn::GetLane(hn::SumOfLanes(Tag{}, value)); }
    [[nodiscard]] Real largest() const { return hn::GetLane(hn::MaxOfLanes(Tag{}, value)); }
    [[nodiscard]] std::array<Real, lanes> unpacked() const {
        std::array<Real, lanes> values;
        hn::StoreU(value, Tag{}, values.data());
        return values;
    }

    Pack operator+(const Pack& other) const { return {hn::Add(value, other.value)}; }
    Pack operator-(const Pack& other) const { return {hn::Sub(value, other.value)}; }
    Pack operator*(const Pack& other) const { return {hn::Mul(value, other.value)}; }
    Pack operator*(Real factor) const { return *this * all(factor); }
    Pack operator-() const { return {hn::Neg(value)}; }
};

template <class Real>
Pack<Real> mulAdd(const Pack<Real>& a, const Pack<Real>& b, const Pack<Real>& c) {
    return {hn::MulAdd(a.value, b.value, c.value)};
}

template <class Real>
Pack<Real> larger(const Pack<Real>& a, const Pack<Real>& b) {
    return {hn::Max(a.value, b.value)};
}

template <class Real>
Pack<Real> wherePositive(const Pack<Real>& test, const Pack<Real>& x) {
    return {hn::IfThenElseZero(hn::Gt(test.value, Pack<Real>::all(0).value), x.value)};
}

template <class Real>
Pack<Real> whereLess(const Pack<Real>& x, Real limit, const Pack<Real>& ifSo,
                     const Pack<Real>& otherwise) {
    return {
        hn::IfThenElse(hn::Lt(x.value, Pack<Real>::all(limit).value), ifSo.value, otherwise.value)};
}

template <class Real>
bool anyLess(const Pack<Real>& x, Real limit) {
    return !hn::AllFalse(typename Pack<Real>::Tag{}, hn::Lt(x.value, Pack<Real>::all(limit).value));
}

template <class Real>
Pack<Real> magnitude(const Pack<Real>& x) {
    return {hn::Abs(x.value)};
}

template <class Real>
Pack<Real> everywhere(Real x, const Pack<Real>& /*like*/) {
    return Pack<Real>::all(x);
}

template <class Real>
Pack<Real> inverseSqrt(const Pack<Real>& x) {
    using P = Pack<Real>;
    if constexpr (std::is_same_v<Real, float> && HWY_TARGET <= HWY_SSE4) {
        // One Newton step takes x86's estimate from 12 bits or more to 22 or more.
        const P guess{hn::ApproximateReciprocalSqrt(x.value)};
        return guess * P::all(-0.5F) * mulAdd(x * guess, guess, P::all(-3));
    } else {
        return {hn::Div(P::all(1).value, hn::Sqrt(x.value))};
    }
}

}  // namespace pmsim::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
