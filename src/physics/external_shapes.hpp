// The shapes of external potential (Binney and Tremaine 2008, chapter 2).
//
// A shape has a `name` and its users' `parameters`. `prepare` turns their values into the
// coefficients that `gravity` takes, together with the offset d from the potential's centre. One
// that changes with time also has the `rateOf` that change.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>

#include "core/arithmetic.hpp"
#include "core/external_potential.hpp"
#include "core/rotation.hpp"
#include "core/units.hpp"
#include "physics/gravity.hpp"

namespace pmsim::shapes {

struct Parameter {
    std::string_view name;
    std::optional<Dimension> dimension;  ///< None takes no unit.
    std::optional<double> defaultValue{};
    bool isPositive = true;
};

inline constexpr Parameter mass{"mass", Dimension::Mass};
inline constexpr Parameter scaleRadius{"scale_radius", Dimension::Length};
inline constexpr Parameter scaleHeight{"scale_height", Dimension::Length};

using Values = ShapeParameters<double>;

/// A shape whose first parameter is its mass, and which stands still.
struct Massive {
    static Values prepare(Values values, double gravitationalConstant, double /*time*/) {
        values[0] *= gravitationalConstant;
        return values;
    }
};

/// |d|, but never 0: the very centre of a cusp feels no force.
template <class Real>
PMSIM_HD Real radiusOf(const Vec3<Real>& d) {
    return std::sqrt(dot(d, d) + Real(1e-36));
}

struct Plummer : Massive {
    static constexpr std::string_view name = "plummer";
    static constexpr std::array parameters{mass, scaleRadius};

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Real inverse = 1 / std::sqrt(dot(d, d) + square(c[1]));
        const Real potential = -c[0] * inverse;
        return {d * inverse * (potential * inverse), potential};
    }
};

/// A run gives it its own softening, as the second value.
struct PointMass : Plummer {
    static constexpr std::string_view name = "point_mass";
    static constexpr int softeningIndex = 1;
    static constexpr std::array parameters{mass};
};

struct Hernquist : Massive {
    static constexpr std::string_view name = "hernquist";
    static constexpr std::array parameters{mass, scaleRadius};

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Real r = radiusOf(d);
        const Real potential = -c[0] / (r + c[1]);
        return {d * (1 / r) * (potential / (r + c[1])), potential};
    }
};

/// `mass` lies within `concentration` scale radii. The profile goes on beyond that.
struct Nfw {
    static constexpr std::string_view name = "nfw";
    static constexpr std::array parameters{mass, scaleRadius, Parameter{"concentration", {}}};

    /// In units of 4 pi times the scale density and the scale radius cubed.
    static double massWithin(double x) { return std::log1p(x) - x / (1 + x); }

    static Values prepare(const Values& values, double gravitationalConstant, double /*time*/) {
        return {gravitationalConstant * values[0] / (massWithin(values[2]) * values[1]),
                1 / values[1]};
    }

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Real r = radiusOf(d);
        const Real x = r * c[1];
        const Real depth = logOnePlus(x) / x;
        // The enclosed mass over x^2. Near the centre its two terms cancel, so take the series.
        const Real pull =
            x < Real(0.01)
                ? Real(0.5) - x * (Real(2) / 3 - x * (Real(0.75) - x * (Real(0.8) - x * 5 / 6)))
                : (depth - 1 / (1 + x)) / x;
        return {d * (1 / r) * (-c[0] * c[1] * pull), -c[0] * depth};
    }
};

struct MiyamotoNagai : Massive {
    static constexpr std::string_view name = "miyamoto_nagai";
    static constexpr std::array parameters{mass, Parameter{"scale_length", Dimension::Length},
                                           scaleHeight};

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Real height = std::sqrt(square(d.z) + square(c[2]));
        GravityOf<Real> gravity =
            Plummer::gravity<Real>({c[0], 0}, Vec3<Real>{d.x, d.y, c[1] + height});
        gravity.acceleration.z *= d.z / height;
        return gravity;
    }
};

/// phi = (v^2 / 2) log(core_radius^2 + x^2 + y^2 + (z / flattening)^2).
struct Logarithmic {
    static constexpr std::string_view name = "logarithmic";
    static constexpr std::array parameters{Parameter{"circular_speed", Dimension::Velocity},
                                           Parameter{"core_radius", Dimension::Length},
                                           Parameter{"flattening", {}, 1}};

    static Values prepare(const Values& values, double /*gravitationalConstant*/, double /*time*/) {
        return {square(values[0]), square(values[1]), 1 / square(values[2])};
    }

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Vec3<Real> stretched{d.x, d.y, d.z * c[2]};
        const Real sum = c[1] + dot(d, stretched);
        return {stretched * (-c[0] / sum), c[0] / 2 * std::log(sum)};
    }
};

/// Long and Murali's (1992) bar: a needle, softened as a Miyamoto-Nagai disc is. It turns about z,
/// and lies `angle` degrees from the x axis at t = 0.
struct Bar {
    static constexpr std::string_view name = "bar";
    static constexpr std::array parameters{mass,
                                           Parameter{"half_length", Dimension::Length},
                                           Parameter{"scale_width", Dimension::Length},
                                           scaleHeight,
                                           Parameter{"pattern_speed", Dimension::Rate, {}, false},
                                           Parameter{"angle", {}, 0, false}};

    /// It repeats itself twice in a turn.
    static double rateOf(const Values& values) { return 2 * values[4]; }

    static Values prepare(const Values& values, double gravitationalConstant, double time) {
        const double angle = values[5] * degree + values[4] * time;
        return {gravitationalConstant * values[0],
                values[1],
                values[2],
                values[3],
                std::cos(angle),
                std::sin(angle)};
    }

    template <class Real>
    PMSIM_HD static GravityOf<Real> gravity(const ShapeParameters<Real>& c, const Vec3<Real>& d) {
        const Real x = c[4] * d.x + c[5] * d.y;
        const Real y = c[4] * d.y - c[5] * d.x;
        const Real height = std::sqrt(square(d.z) + square(c[3]));
        const Real z = c[2] + height;
        // The potential depends only on the sum of the distances to the needle's ends.
        const Real behind = std::sqrt(square(x + c[1]) + square(y) + square(z));
        const Real ahead = std::sqrt(square(x - c[1]) + square(y) + square(z));
        const Real sum = behind + ahead;
        const Real pull = -2 * c[0] / ((sum - 2 * c[1]) * (sum + 2 * c[1]));
        const Real across = pull * (1 / behind + 1 / ahead);
        const Real along = pull * ((x + c[1]) / behind + (x - c[1]) / ahead);
        return {{c[4] * along - c[5] * across * y, c[5] * along + c[4] * across * y,
                 across * z * d.z / height},
                -c[0] / c[1] * std::atanh(2 * c[1] / sum)};
    }
};

using All = std::tuple<PointMass, Plummer, Hernquist, Nfw, MiyamotoNagai, Logarithmic, Bar>;

/// Calls `action(shape, its index)` for each shape.
template <class Action>
PMSIM_HD void forEach(const Action& action) {
    unrolled<std::tuple_size_v<All>>([&](auto index) {
        action(std::tuple_element_t<decltype(index)::value, All>{}, index.value);
    });
}

}  // namespace pmsim::shapes
