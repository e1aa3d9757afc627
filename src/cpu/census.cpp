#include "cpu/census.hpp"

#include "cpu/reducer.hpp"
#include "stepper/tallier.hpp"

namespace pmsim {

std::vector<double> cpu::Reducer::answer(const Tally& question, const Bodies& bodies,
                                         const Ranks& ranks) const {
    return pmsim::answer(question, bodies, ranks, *this);
}

Census censusOf(const Snapshot& snapshot) {
    const Bodies bodies = std::visit(
        [&](const auto& set) {
            return Bodies::of(set.position.data(), set.velocity.data(), set.mass.data(),
                              std::ssize(set), massRangeOf(snapshot));
        },
        snapshot.particles);
    return [bodies, ranks = snapshot.ranks](const Tally& question) {
        return cpu::Reducer{}.answer(question, bodies, ranks);
    };
}

}  // namespace pmsim
