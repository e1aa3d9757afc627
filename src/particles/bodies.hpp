#pragma once

#include <array>
#include <cstdint>

#include "core/particle_types.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// One number per particle, of either precision and at any stride.
struct StridedColumn {
    const float* single = nullptr;
    const double* wide = nullptr;
    int stride = 1;

    static StridedColumn of(const float* first, int stride = 1) { return {first, nullptr, stride}; }
    static StridedColumn of(const double* first, int stride = 1) {
        return {nullptr, first, stride};
    }

    [[nodiscard]] PMSIM_HD bool empty() const { return single == nullptr && wide == nullptr; }
    PMSIM_HD double operator[](std::int64_t i) const {
        return single != nullptr ? single[i * stride] : wide[i * stride];
    }
};

/// Some of the particle types.
struct TypeSelection {
    static constexpr unsigned allTypes = (1U << particleTypeCount) - 1;

    unsigned mask = allTypes;  ///< A bit for each type.

    [[nodiscard]] PMSIM_HD bool has(unsigned type) const { return (mask >> type & 1) != 0; }
};

/// The types of particles that are grouped by type, as a snapshot's are. The last has no end.
struct TypeGroups {
    std::array<std::uint32_t, particleTypeCount> ends{};

    [[nodiscard]] PMSIM_HD unsigned typeAt(std::int64_t i) const {
        unsigned type = 0;
        PMSIM_UNROLL
        for (int n = 0; n < particleTypeCount; ++n) type += i >= std::int64_t{ends[n]} ? 1 : 0;
        return type;
    }
};

/// Particles on any device and in any precision, as tallies read them.
struct Bodies {
    std::int64_t count;
    Vec3<StridedColumn> position;
    Vec3<StridedColumn> velocity;
    StridedColumn mass;  ///< Empty if all weigh the same, as tracers alone do.
    double inverseMeanMass;
    TypeGroups groups;
    const std::uint32_t* type = nullptr;  ///< Null if they are in their groups.

    [[nodiscard]] PMSIM_HD Vec3d positionOf(std::int64_t i) const {
        return {position.x[i], position.y[i], position.z[i]};
    }
    [[nodiscard]] PMSIM_HD Vec3d velocityOf(std::int64_t i) const {
        return {velocity.x[i], velocity.y[i], velocity.z[i]};
    }

    /// The mass over the mean mass.
    [[nodiscard]] PMSIM_HD double weightOf(std::int64_t i) const {
        return mass.empty() ? 1 : mass[i] * inverseMeanMass;
    }

    [[nodiscard]] PMSIM_HD bool isAmong(std::int64_t i, const TypeSelection& types) const {
        return types.mask == TypeSelection::allTypes ||
               types.has(type != nullptr ? type[i] : groups.typeAt(i));
    }
};

}  // namespace pmsim
