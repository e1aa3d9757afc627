#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/vec3.hpp"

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
        for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
            pieces[piece] = reducePiece(static_cast<std::int64_t>(piece));
        }
        return std::accumulate(pieces.begin(), pieces.end(), Value{}, combine);
    }
};

}  // namespace pmsim::cpu
