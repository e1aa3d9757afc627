#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "backend/reduction.hpp"
#include "core/ranks.hpp"
#include "particles/tallies.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim {

namespace tally {

template <class Sums>
PMSIM_HD auto numbersOf(const Sums& sums) {
    return std::bit_cast<NumbersOf<Sums>>(sums);
}

template <class Question>
struct ExtremesOf {
    Bodies bodies;
    Question question;

    PMSIM_HD auto operator()(std::int64_t i) const {
        return numbersOf(question.extremes(bodies, i));
    }
};

/// Unsigned sums wrap round as negative ones need.
template <class Question>
struct TermsOf {
    Bodies bodies;
    Question question;
    double unit;

    PMSIM_HD auto operator()(std::int64_t i) const {
        const auto terms = numbersOf(question.terms(bodies, i));
        std::array<Quanta, std::tuple_size_v<decltype(terms)>> fixed{};
        if (terms[0] <= 0) return fixed;
        PMSIM_UNROLL
        for (std::size_t n = 0; n < fixed.size(); ++n)
            fixed[n] = static_cast<std::int64_t>(terms[n] * unit);
        return fixed;
    }
};

/// The unit is small enough for a GPU's 32-bit atomics to carry seldom.
template <class Question>
struct SpreadOf {
    static constexpr double unit = 0x1p22;

    Bodies bodies;
    Question question;

    template <class Add>
    PMSIM_HD void operator()(std::int64_t i, const Add& add) const {
        question.spread(bodies, i, [&](int bin) {
            add(bin, static_cast<std::int64_t>(std::ceil(bodies.weightOf(i) * unit)));
        });
    }
};

}  // namespace tally

/// Answers tallies with a backend's reducer.
template <class Reducer>
std::vector<double> answer(const Tally& anyQuestion, const Bodies& bodies, const Ranks& ranks,
                           Reducer& reducer) {
    const auto scaled = [&](auto sums, double unit) {
        ranks.addUp(std::span(sums));
        std::vector<double> values(sums.size());
        std::ranges::transform(sums, values.begin(), [&](Quanta sum) {
            return static_cast<double>(static_cast<std::int64_t>(sum)) / unit;
        });
        return values;
    };
    const auto ask = [&]<class Question>(const Question& question) -> std::vector<double> {
        if constexpr (requires { question.binCount(); }) {
            const tally::SpreadOf<Question> spread{bodies, question};
            return scaled(reducer.histogram(bodies.count, question.binCount(), spread),
                          spread.unit);
        } else if constexpr (requires { question.terms(bodies, 0); }) {
            // The sum over all particles leaves a bit to spare.
            const int bits = 64 - std::countl_zero<std::uint64_t>(ranks.sum(bodies.count));
            const tally::TermsOf<Question> terms{bodies, question,
                                                 std::ldexp(1, std::min(30, 62 - bits))};
            return scaled(reducer(bodies.count, terms, EachOf<Sum>{}), terms.unit);
        } else {
            const auto extremes =
                ranks.combine(reducer(bodies.count, tally::ExtremesOf<Question>{bodies, question},
                                      EachOf<Largest>{}),
                              EachOf<Largest>{});
            return {extremes.begin(), extremes.end()};
        }
    };
    return std::visit(ask, anyQuestion);
}

}  // namespace pmsim
