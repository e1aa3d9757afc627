#include "cpu/census.hpp"

#include "cpu/reducer.hpp"
#include "stepper/tallier.hpp"

namespace pmsim {

std::vector<double> cpu::Reducer::answer(const Tally& question, const Bodies& bodies) const {
    return pmsim::answer(question, bodies, *this);
}

Census censusOf(const Snapshot& snapshot) {
    const Bodies bodies = std::visit(
        [&](const auto& set) {
            return Bodies::of(set.position.data(), set.velocity.data(), set.mass.data(),
                              massRangeOf(snapshot));
        },
        snapshot.particles);
    return [bodies](const Tally& question) { return cpu::Reducer{}.answer(question, bodies); };
}

}  // namespace pmsim
