// Mass assignment and force interpolation (Hockney and Eastwood 1988, chapter 5). Both use the
// same weights, so a particle exerts no force on itself and momentum is conserved.
//
// A scheme has a `name`, a `support` of up to 3 nodes per axis, and a `cloud(u)` for a coordinate u
// in cells, with 0 <= u <= the cell count. The nodes it names may lie just outside the mesh;
// callers wrap them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/names.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// The nodes `first`, `first + 1`, ... that a particle touches along one axis.
template <int Support>
struct AxisCloud {
    int first;
    std::array<float, Support> weight;
};

/// Nearest grid point.
struct Ngp {
    static constexpr std::string_view name = "ngp";
    static constexpr int support = 1;

    PMSIM_HD static AxisCloud<support> cloud(float u) { return {static_cast<int>(u), {1}}; }
};

/// Cloud in cell.
struct Cic {
    static constexpr std::string_view name = "cic";
    static constexpr int support = 2;

    PMSIM_HD static AxisCloud<support> cloud(float u) {
        const float below = std::floor(u - 0.5F);
        const float d = (u - 0.5F) - below;
        return {static_cast<int>(below), {1 - d, d}};
    }
};

/// Triangular-shaped cloud.
struct Tsc {
    static constexpr std::string_view name = "tsc";
    static constexpr int support = 3;

    PMSIM_HD static AxisCloud<support> cloud(float u) {
        const float nearest = std::floor(u);
        const float d = (u - nearest) - 0.5F;
        return {static_cast<int>(nearest) - 1,
                {0.5F * (0.5F - d) * (0.5F - d), 0.75F - d * d, 0.5F * (0.5F + d) * (0.5F + d)}};
    }
};

/// The transform of a scheme's weights along one axis, at k h = 2 `halfPhase`.
inline double windowOf(int support, double halfPhase) {
    return halfPhase == 0 ? 1 : std::pow(std::sin(halfPhase) / halfPhase, support);
}

using Schemes = std::tuple<Cic, Ngp, Tsc>;

/// A scheme's place in that list.
enum class Assignment : std::uint8_t {};

template <class Scheme, std::size_t From = 0>
constexpr Assignment findAssignment() {
    if constexpr (std::is_same_v<Scheme, std::tuple_element_t<From, Schemes>>) {
        return Assignment{From};
    } else {
        return findAssignment<Scheme, From + 1>();
    }
}

template <class Scheme>
inline constexpr Assignment assignmentOf = findAssignment<Scheme>();

inline constexpr auto assignmentNames = std::apply(
    []<class... Scheme>(Scheme...) {
        return NameTable<Assignment, sizeof...(Scheme)>{{{Scheme::name, assignmentOf<Scheme>}...}};
    },
    Schemes{});

/// Calls `action` with the scheme that `assignment` names.
template <std::size_t From = 0, class Action>
decltype(auto) withScheme(Assignment assignment, Action action) {
    using Scheme = std::tuple_element_t<From, Schemes>;
    static_assert(Scheme::support <= 3,
                  "guard cells, ghost planes and the GPU's carries allow no more");
    if constexpr (From + 1 < std::tuple_size_v<Schemes>) {
        if (assignment != assignmentOf<Scheme>) return withScheme<From + 1>(assignment, action);
    }
    return action(Scheme{});
}

/// The block of nodes that one particle touches. Callbacks get offsets from `first()`.
template <class Scheme>
struct Cloud {
    static constexpr int support = Scheme::support;

    AxisCloud<support> x, y, z;

    /// A particle outside an isolated mesh gets the cloud of the nearest point inside.
    template <class Geometry>
    PMSIM_HD static Cloud at(const Vec3f& position, const Geometry& mesh) {
        const Vec3f u = mesh.coordinatesOf(position);
        Cloud cloud{Scheme::cloud(u.x), Scheme::cloud(u.y), Scheme::cloud(u.z)};
        if constexpr (requires { mesh.slab; }) {
            const auto plane = static_cast<int>(u.x);
            if (mesh.slab.isCut()) cloud.x.first += mesh.slab.placeOf(plane) - plane;
        }
        return cloud;
    }

    [[nodiscard]] PMSIM_HD Int3 first() const { return {x.first, y.first, z.first}; }

    /// The weighted mean of `valueAt(offset)`, which may be a number or a vector.
    template <class ValueAt>
    [[nodiscard]] PMSIM_HD auto interpolate(const ValueAt& valueAt) const {
        return meanAlongZ([&](int k) {
            return meanOverRows([&](int i, int j) { return valueAt(Int3{i, j, k}); });
        });
    }

    // Its two halves, so that SIMD can take a whole row along z through the first.

    template <class RowAt>
    [[nodiscard]] PMSIM_HD auto meanOverRows(const RowAt& rowAt) const {
        return weightedSum(
            x, [&](int i) { return weightedSum(y, [&](int j) { return rowAt(i, j); }); });
    }

    template <class ValueAt>
    [[nodiscard]] PMSIM_HD auto meanAlongZ(const ValueAt& valueAt) const {
        return weightedSum(z, valueAt);
    }

    /// Calls `add(offset, share)` with each node's share of `amount`.
    template <class Add>
    PMSIM_HD void spread(float amount, const Add& add) const {
        forEachOffset([&](const Int3& offset) {
            add(offset, amount * weight(x, offset.x) * weight(y, offset.y) * weight(z, offset.z));
        });
    }

    template <class Action>
    PMSIM_HD static void forEachOffset(const Action& action) {
        PMSIM_UNROLL
        for (int i = 0; i < support; ++i) {
            PMSIM_UNROLL
            for (int j = 0; j < support; ++j) {
                PMSIM_UNROLL
                for (int k = 0; k < support; ++k) action(Int3{i, j, k});
            }
        }
    }

private:
    /// Spelling out NGP's weight lets the compiler drop the multiplications.
    PMSIM_HD static float weight(const AxisCloud<support>& axis, int node) {
        return support == 1 ? 1 : axis.weight[node];
    }

    template <class ValueAt>
    PMSIM_HD static auto weightedSum(const AxisCloud<support>& axis, const ValueAt& valueAt) {
        auto sum = valueAt(0) * weight(axis, 0);
        PMSIM_UNROLL
        for (int node = 1; node < support; ++node) sum += valueAt(node) * weight(axis, node);
        return sum;
    }
};

}  // namespace pmsim
