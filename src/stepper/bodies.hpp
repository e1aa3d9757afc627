#pragma once

#include <array>
#include <cstdint>

#include "core/snapshot.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim {

/// One number per particle, of either precision and at any stride.
struct Column {
    const float* single = nullptr;
    const double* wide = nullptr;
    int stride = 1;

    static Column of(const float* first, int stride = 1) { return {first, nullptr, stride}; }
    static Column of(const double* first, int stride = 1) { return {nullptr, first, stride}; }

    /// The columns of an array of vectors.
    template <class Real>
    static Vec3<Column> ofEach(const Vec3<Real>* vectors) {
        const auto* numbers = reinterpret_cast<const Real*>(vectors);
        return {of(numbers, 3), of(numbers + 1, 3), of(numbers + 2, 3)};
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
    std::array<std::uint32_t, particleTypeCount>
        ends{};  ///< Among the particles that this rank holds.

    static TypeSelection of(const Snapshot& snapshot, unsigned mask) {
        TypeSelection selection{.mask = mask};
        for (int type = 0; type < particleTypeCount; ++type) {
            selection.ends[type] = static_cast<std::uint32_t>(
                snapshot.held().partOf({0, snapshot.ofType(type).end()}).count);
        }
        return selection;
    }

    [[nodiscard]] PMSIM_HD int typeOf(std::uint32_t inputIndex) const {
        int type = 0;
        PMSIM_UNROLL
        for (int n = 0; n < particleTypeCount; ++n) type += inputIndex >= ends[n] ? 1 : 0;
        return type;
    }

    [[nodiscard]] PMSIM_HD bool has(int type) const { return (mask >> type & 1) != 0; }
};

/// What a particle takes along when it migrates: its type, and the rank whose snapshot holds it.
struct Passport {
    std::uint32_t type : 3;
    std::uint32_t home : 29;
};

/// The particles of any stepper or snapshot, as tallies read them.
struct Bodies {
    std::int64_t count;
    Vec3<Column> position;
    Vec3<Column> velocity;
    Column mass;  ///< Empty if all weigh the same, as tracers alone do.
    double inverseMeanMass;
    const std::uint32_t* inputIndex;     ///< Null if they are in input order.
    const Passport* passport = nullptr;  ///< Null if they are all at home.

    template <class Real>
    static Bodies of(const Vec3<Real>* position, const Vec3<Real>* velocity, const Real* mass,
                     std::int64_t count, const MassRange& masses) {
        return {count,
                Column::ofEach(position),
                Column::ofEach(velocity),
                masses.allEqual ? Column{} : Column::of(mass),
                1 / masses.mean(),
                nullptr};
    }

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
        if (types.mask == TypeSelection::allTypes) return true;
        if (passport != nullptr) return types.has(passport[i].type);
        return types.has(
            types.typeOf(inputIndex != nullptr ? inputIndex[i] : static_cast<std::uint32_t>(i)));
    }
};

}  // namespace pmsim
