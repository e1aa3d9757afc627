#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <variant>

#include "core/host_array.hpp"
#include "core/units.hpp"
#include "core/vec3.hpp"

namespace pmsim {

/// Steppers index particles with 32 bits.
inline constexpr std::int64_t maxParticles = std::numeric_limits<std::int32_t>::max();

/// Particles on the host, in input order.
template <class Real>
struct Particles {
    HostArray<Real> mass;
    HostArray<Vec3<Real>> position;
    HostArray<Vec3<Real>> velocity;
    HostArray<Vec3<Real>> acceleration;  ///< Empty unless asked for.
    HostArray<Real> potential;           ///< Per unit mass; empty unless asked for.

    Particles() = default;
    explicit Particles(std::size_t count) : mass(count), position(count), velocity(count) {}

    [[nodiscard]] std::size_t size() const { return mass.size(); }
};

/// Mass per volume at the cell centres, with z varying fastest.
struct DensityMesh {
    Int3 cells{};
    Vec3d spacing{};
    HostArray<float> values;
};

/// The optional contents of a snapshot.
struct Fields {
    bool acceleration = false;
    bool potential = false;
    bool density = false;

    bool operator==(const Fields&) const = default;
};

/// GADGET's particle types: 0 gas (never used), 1 halo, 2 disc, 3 bulge, 4 stars, 5 black holes.
inline constexpr int particleTypeCount = 6;
inline constexpr int haloType = 1;
inline constexpr int discType = 2;

/// A system at one time: what a file or model gives, and what a run writes.
struct Snapshot {
    /// Grouped by type, in ascending order of type.
    std::variant<Particles<float>, Particles<double>> particles;
    std::array<std::uint64_t, particleTypeCount> countByType{};
    HostArray<std::uint64_t> ids;  ///< Empty means 1, 2, ..., N.

    double time = 0;
    std::optional<double> box;  ///< The side L of the periodic cube [0, L); none if isolated.
    Units units = Units::nbody();
    std::optional<DensityMesh> density;

    [[nodiscard]] std::size_t size() const {
        return std::visit([](const auto& set) { return set.size(); }, particles);
    }
};

}  // namespace pmsim
