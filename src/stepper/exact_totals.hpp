#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/exact_sum.hpp"
#include "physics/conserved.hpp"
#include "stepper/sweep.hpp"

namespace pmsim {

/// Upper bounds on the size of a particle's energy, momentum and angular momentum after a kick,
/// with its mass in quanta.
struct TermBounds {
    /// Covers the mesh's departures from Newton's law, and numerical heating.
    static constexpr double margin = 16;

    Sweep kick;
    double cell;   ///< The smallest.
    double depth;  ///< Of the potential of one such cell that holds all the mass.
    double box;

    PMSIM_HD std::array<double, 3> operator()(std::int64_t i) const {
        const Vec3f position = kick.particles.position.load(i);
        const Gravity external = kick.external.gravityAt(position);
        const double pull = depth / cell + norm(external.acceleration.as<double>());
        const double speed =
            margin * (norm(kick.particles.velocity.load(i).as<double>()) + std::sqrt(depth) +
                      std::abs(kick.leap.closingKick.push) * pull);
        const double quanta = kick.particles.quantaOf(i);
        return {quanta * (speed * speed + margin * std::abs(external.potential)), quanta * speed,
                quanta * speed * (norm((position - kick.mesh.pivot()).as<double>()) + box)};
    }
};

/// The conserved sums in two parts that add without rounding, so that threads may add their
/// shares in any order and still give the same bits.
struct ExactTotals {
    static constexpr int quantities = 8;

    struct Splitters {
        ExactSplitter energy, momentum, angularMomentum;

        /// For `count` particles, given the largest of their `TermBounds`.
        static Splitters of(const std::array<double, 3>& largest, std::int64_t count) {
            const auto splitter = [&](double term) {
                return ExactSplitter(term * static_cast<double>(count), count);
            };
            return {splitter(largest[0]), splitter(largest[1]), splitter(largest[2])};
        }
    };

    std::array<double, quantities> coarse;
    std::array<double, quantities> fine;

    PMSIM_HD void add(const Conserved& terms, const Splitters& splitters) {
        const auto addTo = [&](int quantity, double term, const ExactSplitter& splitter) {
            const ExactSplitter::Parts parts = splitter.split(term);
            coarse[quantity] += parts.coarse;
            fine[quantity] += parts.fine;
        };
        addTo(0, terms.kinetic, splitters.energy);
        addTo(1, terms.potential, splitters.energy);
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            addTo(2 + axis, terms.momentum[axis], splitters.momentum);
            addTo(5 + axis, terms.angularMomentum[axis], splitters.angularMomentum);
        }
    }

    PMSIM_HD ExactTotals& operator+=(const ExactTotals& other) {
        PMSIM_UNROLL
        for (int quantity = 0; quantity < quantities; ++quantity) {
            coarse[quantity] += other.coarse[quantity];
            fine[quantity] += other.fine[quantity];
        }
        return *this;
    }

    [[nodiscard]] Conserved rounded() const {
        const auto sum = [&](int quantity) { return coarse[quantity] + fine[quantity]; };
        return {.kinetic = sum(0),
                .potential = sum(1),
                .momentum = {sum(2), sum(3), sum(4)},
                .angularMomentum = {sum(5), sum(6), sum(7)}};
    }
};

}  // namespace pmsim
