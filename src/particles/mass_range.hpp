#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "particles/snapshot.hpp"

namespace pmsim {

struct MassRange {
    double total = 0;
    double lightest = std::numeric_limits<double>::infinity();  ///< Not counting massless tracers.
    double heaviest = 0;
    double sumOfSquares = 0;
    bool allEqual = true;
    std::int64_t count = 0;

    template <class Real>
    static MassRange of(std::span<const Real> masses) {
        MassRange range{.count = std::ssize(masses)};
        for (const double mass : masses) {
            range.total += mass;
            range.sumOfSquares += mass * mass;
            range.heaviest = std::max(range.heaviest, mass);
            if (mass > 0) range.lightest = std::min(range.lightest, mass);
            range.allEqual = range.allEqual && mass == masses.front();
        }
        return range;
    }

    MassRange& operator+=(const MassRange& other) {
        allEqual = allEqual && other.allEqual &&
                   (count == 0 || other.count == 0 || heaviest == other.heaviest);
        total += other.total;
        lightest = std::min(lightest, other.lightest);
        heaviest = std::max(heaviest, other.heaviest);
        sumOfSquares += other.sumOfSquares;
        count += other.count;
        return *this;
    }

    [[nodiscard]] double mean() const {
        return allEqual ? heaviest : total / static_cast<double>(count);
    }

    /// Whether a few bodies hold nearly all the mass, as in a planetary system. They are then no
    /// sample of a smooth distribution, and each encounter matters. Equal masses count one each.
    [[nodiscard]] bool isFewBodySystem() const { return total * total <= 100.5 * sumOfSquares; }

    /// The mass of one quantum: at most 2^-22 of the mean mass and 2^-14 of the lightest, unless
    /// the whole mass in one cell would then overflow 64 bits. It is the heaviest mass times a
    /// power of two, so equal masses are exact.
    [[nodiscard]] double quantum() const {
        if (total == 0) return 1;
        const double wanted =
            std::max(std::min(mean() * 0x1p-22, lightest * 0x1p-14), total * 0x1p-62);
        return std::ldexp(heaviest, std::ilogb(wanted / heaviest));
    }
};

/// Of one type of particle, or of all.
inline MassRange massRangeOf(const Snapshot& snapshot, std::optional<int> type = std::nullopt) {
    if (const auto& lattice = snapshot.lattice) {
        const double mass = static_cast<float>(lattice->particleMass);
        const auto count = static_cast<double>(lattice->count());
        return {.total = mass * count,
                .lightest = mass,
                .heaviest = mass,
                .sumOfSquares = mass * mass * count,
                .count = lattice->count()};
    }
    const IndexRange held = snapshot.held();
    const IndexRange part = held.partOf(type ? snapshot.ofType(*type) : held);
    return snapshot.ranks.sum(std::visit(
        [&](const auto& set) {
            return MassRange::of(std::span(set.mass).subspan(part.first, part.count));
        },
        snapshot.particles));
}

/// Of any two particles that pull on each other. One unsoftened body among others has none of 0.
inline double leastPairSoftening(const Softening& softening, const Snapshot& snapshot) {
    double least = softening.most();
    for (int source = 0; source < particleTypeCount && !softening.isUniform(); ++source) {
        if (massRangeOf(snapshot, source).total == 0) continue;
        for (int type = 0; type < particleTypeCount; ++type) {
            if (snapshot.countByType[type] < (type == source ? 2U : 1U)) continue;
            least =
                std::min(least, std::sqrt(pairSofteningSquared(square(softening.length[source]),
                                                               square(softening.length[type]))));
        }
    }
    return least;
}

}  // namespace pmsim
