#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/external_potential.hpp"
#include "core/host_array.hpp"
#include "core/particle_types.hpp"
#include "core/ranks.hpp"
#include "core/rotation.hpp"
#include "core/units.hpp"
#include "core/vec3.hpp"
#include "cosmology/cosmology.hpp"
#include "particles/lattice.hpp"
#include "physics/softening.hpp"

namespace pmsim {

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

/// Mass per volume at the cell centres, with z varying fastest. A rank has its share of the planes
/// of x.
struct DensityMesh {
    Int3 cells{};
    Vec3d origin{};  ///< The corner of the first cell.
    Vec3d spacing{};
    HostArray<float> values;
};

/// Factors for the numbers of each dimension.
struct Scales {
    double mass = 1;
    double length = 1;
    double velocity = 1;
};

/// A system at one time: what a file or model gives, and what a run writes.
///
/// Each of its `ranks` holds one stretch of the particles and their IDs, which may be empty. Counts
/// and indices are those of the whole system, and a function of all its particles is collective.
struct Snapshot {
    /// Grouped by type, in ascending order of type.
    std::variant<Particles<float>, Particles<double>> particles;
    /// If set, `particles` is empty until a device has made them and they are downloaded.
    std::optional<PerturbedLattice> lattice;
    TypeCounts countByType{};
    HostArray<std::uint64_t> ids;  ///< Empty means 1, 2, ..., N.
    Ranks ranks;
    std::int64_t firstHeld = 0;

    double time = 0;
    std::optional<double> box;  ///< The side L of the periodic cube [0, L); none if isolated.
    std::optional<Units> units = Units::nbody();  ///< None if unknown.
    std::optional<Softening> softening;
    bool isFullResolution = false;  ///< Whether it is of a periodic run that met that softening.
    ExternalPotentials external;
    /// If set, `time` is the scale factor a, positions are comoving, and velocities are sqrt(a)
    /// dx/dt.
    std::optional<Cosmology> cosmology;
    std::optional<DensityMesh> density;

    [[nodiscard]] std::size_t size() const {
        return ranks.alone() ? held().count : firstOfType(particleTypeCount);
    }

    /// The particles that this rank holds.
    [[nodiscard]] IndexRange held() const {
        if (lattice) {
            return {firstHeld,
                    ranks.ownShareOf(lattice->side).count * lattice->side * lattice->side};
        }
        return {firstHeld, std::visit([](const auto& set) { return std::ssize(set); }, particles)};
    }

    [[nodiscard]] IndexRange ofType(int type) const {
        return {static_cast<std::int64_t>(firstOfType(type)),
                static_cast<std::int64_t>(countByType[type])};
    }

    /// Of `stretch`, which is some of the whole system's particles: how many come before those held
    /// here, where those are in the arrays, and their count.
    [[nodiscard]] std::array<std::size_t, 3> heldOf(const IndexRange& stretch) const {
        const IndexRange part = stretch.partOf(held());
        return {static_cast<std::size_t>(part.first),
                static_cast<std::size_t>(held().partOf(stretch).first),
                static_cast<std::size_t>(part.count)};
    }

    /// Makes room for this rank's share of `count` particles.
    template <class Real>
    Particles<Real>& allocate(std::int64_t count) {
        firstHeld = ranks.ownShareOf(count).first;
        return particles.emplace<Particles<Real>>(ranks.ownShareOf(count).count);
    }

    /// Takes the particles to new places in the whole system's order. Those held here, from the
    /// first on, go to each of `places` in turn. All ranks list as many places.
    void reorder(std::span<const IndexRange> places);

    [[nodiscard]] std::size_t firstOfType(int type) const {
        return std::accumulate(countByType.begin(), countByType.begin() + type, std::size_t{0});
    }
    [[nodiscard]] int typeOf(std::size_t index) const {
        int type = 0;
        while (type + 1 < particleTypeCount && index >= firstOfType(type + 1)) ++type;
        return type;
    }
    [[nodiscard]] double gravitationalConstant() const {
        return units.value().gravitationalConstant;
    }
    [[nodiscard]] double redshift() const { return cosmology ? 1 / time - 1 : 0; }

    [[nodiscard]] Precision precision() const {
        return std::holds_alternative<Particles<float>>(particles) ? Precision::Single
                                                                   : Precision::Double;
    }
    void dropAccelerations() {
        std::visit([](auto& set) { set.acceleration = decltype(set.acceleration)(); }, particles);
    }

    /// Drops accelerations and potentials if it converts.
    void setPrecision(Precision wanted);

    /// Multiplies the particles' numbers, the box and the softening.
    void scale(const Scales& scales);

    /// Replaces each particle's position and velocity by `moved` of them, in double precision.
    template <class Move>
    void transform(const Move& moved) {
        std::visit(
            [&]<class Real>(Particles<Real>& set) {
                for (std::size_t i = 0; i < set.size(); ++i) {
                    const PhasePoint point =
                        moved(PhasePoint{set.position[i].template as<double>(),
                                         set.velocity[i].template as<double>()});
                    set.position[i] = point.position.as<Real>();
                    set.velocity[i] = point.velocity.as<Real>();
                }
            },
            particles);
    }

    /// Calls `action` with the IDs of `count` held particles from `first` on, in order, as spans.
    template <class Action>
    void forEachBlockOfIds(std::size_t first, std::size_t count, const Action& action) const {
        if (!ids.empty()) {
            action(std::span(ids).subspan(first, count));
            return;
        }
        HostArray<std::uint64_t> block(std::min<std::size_t>(count, 1 << 16));
        for (std::size_t done = 0; done < count; done += block.size()) {
            std::iota(block.begin(), block.end(), firstHeld + first + done + 1);
            action(
                std::span<const std::uint64_t>(block).first(std::min(block.size(), count - done)));
        }
    }
};

/// Moves each particle to its image inside the box.
void wrapIntoBox(Snapshot& snapshot);

/// As --softening takes it, such as "0.05" or "halo=0.3,disc=0.05".
std::string describe(const Softening& softening, const TypeCounts& counts);

/// The indices of up to `most` of the heaviest particles, of those above that mass.
std::vector<std::size_t> heaviestAbove(double mass, std::size_t most, const Snapshot& snapshot);

}  // namespace pmsim
