#include "cpu/particles/host_stats.hpp"

#include "cpu/reducer.hpp"
#include "particles/columns.hpp"
#include "particles/mass_range.hpp"
#include "particles/tallier.hpp"

namespace pmsim {

std::vector<double> cpu::Reducer::answer(const Tally& question, const Bodies& bodies,
                                         const Ranks& ranks) const {
    return pmsim::answer(question, bodies, ranks, *this);
}

ParticleStats statsOf(const Snapshot& snapshot) {
    const MassRange masses = massRangeOf(snapshot);
    const auto bodiesOf = [&]<class Real>(const Particles<Real>& set) {
        const auto strided = [](const HostArray<Vec3<Real>>& vectors) {
            const auto* x = reinterpret_cast<const Real*>(vectors.data());
            return Vec3<StridedColumn>{StridedColumn::of(x, 3), StridedColumn::of(x + 1, 3),
                                       StridedColumn::of(x + 2, 3)};
        };
        return Bodies{std::ssize(set),
                      strided(set.position),
                      strided(set.velocity),
                      masses.allEqual ? StridedColumn{} : StridedColumn::of(set.mass.data()),
                      1 / masses.mean(),
                      typeGroupsOf(snapshot)};
    };
    return ParticleStats([bodies = std::visit(bodiesOf, snapshot.particles),
                          ranks = snapshot.ranks](const Tally& question) {
        return cpu::Reducer{}.answer(question, bodies, ranks);
    });
}

}  // namespace pmsim
