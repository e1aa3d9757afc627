// The middle of a Poisson solve: transform a pencil along x, multiply it by the Green's function,
// and transform it back. With an FFT library that is three trips through memory, over zero padding
// that has to be stored. Here it is one, and the padding exists only in fast memory.
//
// The forward stages decimate in frequency and the inverse ones in time. Each undoes the other's
// digit reversal, so all of them work in place.
#pragma once

#include <array>
#include <optional>
#include <type_traits>
#include <vector>

#include "fft/small_dft.hpp"

namespace pmsim {

/// Whether the size is even and has no prime factor above 5.
bool isFftFriendly(int size);

/// The FFT-friendly size nearest `wanted`.
int fftFriendlySize(double wanted);

/// The smallest FFT-friendly size that is at least `least`.
int fftFriendlySizeFrom(int least);

/// What a kernel needs of a `PencilTables`, on the host or device.
struct PencilPlan {
    int length;
    int stages;
    std::array<int, 12> radices;
    const Complex* roots;  ///< exp(-2 pi i n / length).
    const int* firstMode;  ///< Of each butterfly of the innermost stage.

    [[nodiscard]] PMSIM_HD int radixOf(int stage) const { return radices[stage]; }
};

/// The same with its shape known to the compiler, which spares a kernel over half its instructions.
template <int... Radices>
struct FixedPencilPlan {
    static constexpr int length = (Radices * ...);
    static constexpr int stages = sizeof...(Radices);

    const Complex* roots;
    const int* firstMode;

    PMSIM_HD static constexpr int radixOf(int stage) {
        int radix = 0;
        ((radix = stage-- == 0 ? Radices : radix), ...);
        return radix;
    }

    /// Where `transform` leaves a mode.
    PMSIM_HD static constexpr int placeOf(unsigned mode) {
        unsigned place = 0;
        ((place = place * Radices + mode % Radices, mode /= Radices), ...);
        return static_cast<int>(place);
    }
};

struct PencilTables {
    std::vector<int> radices;
    std::vector<Complex> roots;
    std::vector<int> firstModes;

    /// None unless the length is FFT-friendly.
    static std::optional<PencilTables> of(int length);

    [[nodiscard]] PencilPlan over(const Complex* rootsCopy, const int* firstModesCopy) const;
};

/// A `Team` shares out a stage's butterflies: this member takes those from `first()` on, at steps
/// of `size()`, and `wait()`s for the others. Pencils have `load(n)` and `store(n, value)`.
template <class Team, class Plan = PencilPlan>
class PencilConvolution {
public:
    PMSIM_HD explicit PencilConvolution(const Plan& plan) : plan_(plan) {}

    /// Convolves `pencil`, by way of `scratch`, which may be the same. `filter(mode, value)`
    /// multiplies one mode.
    template <class Pencil, class Scratch, class Filter>
    PMSIM_HD void operator()(const Pencil& pencil, const Scratch& scratch,
                             const Filter& filter) const {
        constexpr bool separate = !std::is_same_v<Pencil, Scratch>;
        forwardOuterStages(pencil, scratch);
        int span = plan_.radixOf(plan_.stages - 1);
        withRadix(plan_.stages - 1,
                  [&](auto radix) PMSIM_INLINE { thereAndBack(radix, scratch, filter); });
        forEachOuterStage([&](int fromInside) PMSIM_INLINE {
            const int stage = plan_.stages - 2 - fromInside;
            span *= plan_.radixOf(stage);
            Team::wait();
            withRadix(stage, [&](auto radix) PMSIM_INLINE {
                if (separate && stage == 0) return inverse(radix, span, scratch, pencil);
                inverse(radix, span, scratch, scratch);
            });
        });
    }

    /// Only the forward transform, in place. It leaves the modes in digit-reversed order.
    template <class Scratch>
    PMSIM_HD void transform(const Scratch& scratch) const {
        forwardOuterStages(scratch, scratch);
        withRadix(plan_.stages - 1,
                  [&](auto radix) PMSIM_INLINE { forward(radix, radix, scratch, scratch); });
    }

private:
    template <class Pencil, class Scratch>
    PMSIM_HD void forwardOuterStages(const Pencil& pencil, const Scratch& scratch) const {
        int span = plan_.length;
        forEachOuterStage([&](int stage) PMSIM_INLINE {
            withRadix(stage, [&](auto radix) PMSIM_INLINE {
                if (!std::is_same_v<Pencil, Scratch> && stage == 0)
                    return forward(radix, span, pencil, scratch);
                forward(radix, span, scratch, scratch);
            });
            span /= plan_.radixOf(stage);
            Team::wait();
        });
    }

    template <int Value>
    using Radix = std::integral_constant<int, Value>;

    template <class Action>
    PMSIM_HD void forEachOuterStage(const Action& action) const {
        if constexpr (std::is_same_v<Plan, PencilPlan>) {
            for (int stage = 0; stage + 1 < plan_.stages; ++stage) action(stage);
        } else {
            unrolled<Plan::stages - 1>(action);
        }
    }

    template <class Action>
    PMSIM_HD void withRadix(int stage, const Action& action) const {
        const int radix = plan_.radixOf(stage);
        if (radix == 8) return action(Radix<8>{});
        if (radix == 5) return action(Radix<5>{});
        if (radix == 4) return action(Radix<4>{});
        if (radix == 3) return action(Radix<3>{});
        action(Radix<2>{});
    }

    /// Calls `action(first element, stride, step through the roots)` for each butterfly of the
    /// stage that splits transforms of length `span`.
    template <class Action>
    PMSIM_HD void forEachButterfly(int radix, int span, const Action& action) const {
        const int stride = span / radix;
        const int transforms = plan_.length / span;
        const int butterflies = plan_.length / radix;
        for (int n = Team::first(); n < butterflies; n += Team::size()) {
            const auto place = static_cast<int>(static_cast<unsigned>(n) % stride);
            action((n - place) * radix + place, stride, place * transforms);
        }
    }

    template <int R, class From, class To>
    PMSIM_HD void forward(Radix<R> /*radix*/, int span, const From& from, const To& to) const {
        forEachButterfly(R, span, [&](int first, int stride, int rootStep) PMSIM_INLINE {
            std::array<decltype(from.load(0)), R> values{};
            PMSIM_UNROLL
            for (int n = 0; n < R; ++n) values[n] = from.load(first + n * stride);
            values = dft::of<R>(values);
            PMSIM_UNROLL
            for (int k = 0; k < R; ++k)
                to.store(first + k * stride, turned(values[k], span == R ? 0 : k, rootStep));
        });
    }

    /// The innermost stage, whose modes never leave the registers.
    template <int R, class Scratch, class Filter>
    PMSIM_HD void thereAndBack(Radix<R> /*radix*/, const Scratch& scratch,
                               const Filter& filter) const {
        const int butterflies = plan_.length / R;
        for (int b = Team::first(); b < butterflies; b += Team::size()) {
            std::array<decltype(scratch.load(0)), R> values{};
            PMSIM_UNROLL
            for (int n = 0; n < R; ++n) values[n] = scratch.load(b * R + n);
            values = dft::of<R>(values);
            const int firstMode = plan_.firstMode[b];
            PMSIM_UNROLL
            for (int k = 0; k < R; ++k)
                values[k] = filter(firstMode + k * butterflies, values[k]).exchanged();
            values = dft::of<R>(values);
            PMSIM_UNROLL
            for (int n = 0; n < R; ++n) scratch.store(b * R + n, values[n].exchanged());
        }
    }

    template <int R, class From, class To>
    PMSIM_HD void inverse(Radix<R> /*radix*/, int span, const From& from, const To& to) const {
        forEachButterfly(R, span, [&](int first, int stride, int rootStep) PMSIM_INLINE {
            std::array<decltype(from.load(0)), R> values{};
            PMSIM_UNROLL
            for (int k = 0; k < R; ++k)
                values[k] = turned(from.load(first + k * stride).exchanged(), k, rootStep);
            values = dft::of<R>(values);
            PMSIM_UNROLL
            for (int n = 0; n < R; ++n) to.store(first + n * stride, values[n].exchanged());
        });
    }

    template <class Value>
    [[nodiscard]] PMSIM_HD Value turned(const Value& value, int k, int rootStep) const {
        const int power = k * rootStep;
        return k == 0 ? value : value.times(plan_.roots[power]);
    }

    const Plan& plan_;
};

}  // namespace pmsim
