#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>

#include "physics/external_shapes.hpp"

namespace pmsim {

/// The external potentials at one time, as kernels take them.
template <class Real>
struct ExternalField {
    struct Term {
        int shape;
        Vec3<Real> centre;
        ShapeParameters<Real> coefficients;
    };

    int count = 0;
    std::array<Term, maxExternalPotentials> terms{};

    static ExternalField at(double time, const ExternalPotentials& potentials,
                            double gravitationalConstant) {
        ExternalField field;
        for (const ExternalPotential& potential : potentials) {
            shapes::forEach([&]<class Shape>(Shape, int index) {
                if (potential.shape != Shape::name) return;
                Term& term = field.terms.at(field.count++);
                term = {index, potential.centre.as<Real>(), {}};
                std::ranges::transform(
                    Shape::prepare(potential.parameters, gravitationalConstant, time),
                    term.coefficients.begin(), [](double c) { return static_cast<Real>(c); });
            });
        }
        if (field.count != std::ssize(potentials))
            throw std::runtime_error("an external potential has a shape that pmsim does not know");
        return field;
    }

    /// Calls `action(centre, gravity as a function of position)` for each potential, in order.
    template <class Action>
    PMSIM_HD void forEachTerm(const Action& action) const {
        for (int n = 0; n < count; ++n) {
            const Term term = terms[n];
            shapes::forEach([&](auto shape, int index) {
                if (index != term.shape) return;
                action(term.centre, [&](const Vec3<Real>& position) {
                    return shape.gravity(term.coefficients, position - term.centre);
                });
            });
        }
    }

    [[nodiscard]] PMSIM_HD GravityOf<Real> gravityAt(const Vec3<Real>& position) const {
        GravityOf<Real> sum{};
        forEachTerm([&](const Vec3<Real>& /*centre*/, const auto& of) { sum += of(position); });
        return sum;
    }

    /// Adds each potential in turn to a particle's `gravity`, and to its `energy` per unit mass.
    PMSIM_HD void addAt(const Vec3<Real>& position, GravityOf<Real>& gravity, Real& energy) const {
        forEachTerm([&](const Vec3<Real>& /*centre*/, const auto& of) {
            const GravityOf<Real> term = of(position);
            gravity += term;
            energy += term.potential;
        });
    }

    /// The sum of each potential's squared orbital frequency.
    [[nodiscard]] PMSIM_HD Real orbitalRateSquared(const Vec3<Real>& position) const {
        Real sum = 0;
        forEachTerm([&](const Vec3<Real>& centre, const auto& of) {
            sum += norm(of(position).acceleration) / shapes::radiusOf(position - centre);
        });
        return sum;
    }
};

/// The square of the fastest rate at which any of the potentials repeats itself.
inline double patternRateSquared(const ExternalPotentials& potentials) {
    double largest = 0;
    const auto consider = [&]<class Shape>(Shape /*shape*/, const ExternalPotential& potential) {
        if constexpr (requires { Shape::rateOf; }) {
            if (potential.shape == Shape::name)
                largest = larger(largest, square(Shape::rateOf(potential.parameters)));
        }
    };
    for (const ExternalPotential& potential : potentials) {
        std::apply([&](auto... shape) { (consider(shape, potential), ...); }, shapes::All{});
    }
    return largest;
}

}  // namespace pmsim
