#pragma once

#include <array>
#include <cstdint>

#include "core/exact_sum.hpp"
#include "physics/conserved.hpp"

namespace pmsim {

/// The conserved sums in two parts that add without rounding, so that threads may add their
/// shares in any order and still give the same bits.
struct ExactTotals {
    static constexpr int quantities = 8;

    struct Splitters {
        ExactSplitter energy, momentum, angularMomentum;

        /// For `count` particles, given bounds on the size of their terms.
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
