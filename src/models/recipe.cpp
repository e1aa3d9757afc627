#include "models/recipe.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace pmsim {
namespace {

std::vector<std::int64_t*> countsIn(std::vector<Member>& members) {
    std::vector<std::int64_t*> counts;
    for (Member& member : members) {
        if (auto* builtIn = std::get_if<BuiltInModel>(&member.source))
            counts.push_back(&builtIn->count);
        auto* galaxy = std::get_if<GalaxyModel>(&member.source);
        if (galaxy == nullptr) continue;
        if (galaxy->disc) counts.push_back(&galaxy->disc->count);
        if (galaxy->bulge && !galaxy->bulge->isRigid()) counts.push_back(&galaxy->bulge->count);
        if (galaxy->halo && !galaxy->halo->isRigid()) counts.push_back(&galaxy->halo->count);
    }
    return counts;
}

}  // namespace

std::int64_t Recipe::particleCount() const {
    std::vector<Member> copy = members;
    std::int64_t total = 0;
    for (const std::int64_t* count : countsIn(copy)) total += *count;
    return total;
}

void Recipe::setParticleCount(std::int64_t total) {
    std::int64_t formerLeft = particleCount();
    const std::vector<std::int64_t*> counts = countsIn(members);
    auto componentsLeft = std::ssize(counts);
    if (counts.empty())
        throw InputError("The model only places files, so -n has nothing to change. Drop it.");
    refuseIf(total < componentsLeft,
             "The model needs a particle for each of its components. Give a larger -n.");
    for (std::int64_t* count : counts) {
        // The product may pass 64 bits.
        const auto due =
            static_cast<std::int64_t>(static_cast<__int128_t>(total) * *count / formerLeft);
        const std::int64_t share = std::clamp<std::int64_t>(due, 1, total - --componentsLeft);
        formerLeft -= *count;
        total -= share;
        *count = share;
    }
}

}  // namespace pmsim
