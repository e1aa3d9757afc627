#include "core/ranks.hpp"

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace pmsim {

IndexRange Ranks::shareOf(std::int64_t items, int rank) const {
    const auto start = [&](int n) { return divideRoundingUp<std::int64_t>(items * n, count()); };
    return {start(rank), start(rank + 1) - start(rank)};
}

Ranks::Routes Ranks::receivesFor(const Routes& sends) const {
    const Routes oneEach = endToEnd(std::vector<std::int64_t>(count(), 1));
    Routes theirs(count());
    allToAll(sends.data(), oneEach, theirs.data(), oneEach);
    return endToEnd(countsOf(theirs));
}

std::vector<std::int64_t> Ranks::countsOf(const Routes& routes) {
    std::vector<std::int64_t> counts(routes.size());
    std::ranges::transform(routes, counts.begin(), &IndexRange::count);
    return counts;
}

void Ranks::together(const std::function<void()>& action) const {
    std::string problem;
    try {
        action();
    } catch (const UnavailableError&) {
        throw;
    } catch (const InputError& error) {
        problem = std::string(error.what()) + '\0';
    }
    const std::string all = concatenate(problem);
    if (!all.empty()) throw InputError(all.substr(0, all.find('\0')));
}

Ranks::Routes Ranks::endToEnd(const std::vector<std::int64_t>& counts) {
    Routes routes;
    for (const std::int64_t count : counts)
        routes.push_back({routes.empty() ? 0 : routes.back().end(), count});
    return routes;
}

}  // namespace pmsim
