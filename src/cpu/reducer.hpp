#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/ranks.hpp"
#include "core/vec3.hpp"
#include "particles/tallies.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim::cpu {

/// Combines `term(i)` for each i in [0, count), in an order that depends only on the count.
struct Reducer {
    template <class Term, class Combine>
    auto operator()(std::int64_t count, const Term& term, const Combine& combine) const {
        using Value = decltype(term(0));
        constexpr std::int64_t pieceSize = 4096;
        const auto reducePiece = [&](std::int64_t piece) {
            Value value{};
            const std::int64_t end = std::min(count, (piece + 1) * pieceSize);
            for (std::int64_t i = piece * pieceSize; i < end; ++i) value = combine(value, term(i));
            return value;
        };
        if (count <= pieceSize) return reducePiece(0);

        std::vector<Value> pieces(divideRoundingUp(count, pieceSize));
#pragma omp parallel for schedule(static)
        for (std::size_t piece = 0; piece < pieces.size(); ++piece)
            pieces[piece] = reducePiece(static_cast<std::int64_t>(piece));
        return std::accumulate(pieces.begin(), pieces.end(), Value{}, combine);
    }

    /// The sum in each bin of what `spread(i, add)` gives to `add(bin, amount)`.
    template <class Spread>
    [[nodiscard]] std::vector<Quanta> histogram(std::int64_t count, int binCount,
                                                const Spread& spread) const {
        std::vector<Quanta> totals(binCount);
#pragma omp parallel firstprivate(spread) if (count > 4 * std::int64_t{binCount})
        {
            std::vector<Quanta> own(binCount);
#pragma omp for schedule(static) nowait
            for (std::int64_t i = 0; i < count; ++i) {
                spread(i, [&](int bin, Quanta amount) { own[bin] += amount; });
            }
#pragma omp critical
            std::ranges::transform(totals, own, totals.begin(), std::plus{});
        }
        return totals;
    }

    [[nodiscard]] std::vector<double> answer(const Tally& question, const Bodies& bodies,
                                             const Ranks& ranks) const;
};

}  // namespace pmsim::cpu
