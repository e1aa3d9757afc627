// Where an isolated mesh goes. Every choice rests on fractions of the mass, so a few far particles
// change nothing.
#pragma once

#include <optional>

#include "gravity/pm/pm_config.hpp"
#include "observe/structure.hpp"

namespace pmsim {

/// The share of the mass that a mesh may leave beyond each face. Six leave out under 1% between
/// them.
inline constexpr double meshTail = 0.0015;

/// The longest side that a mesh of these cells needs for a region of these `sides`.
double boxFor(const Vec3d& sides, const PmConfig& mesh);

/// The middle of the widest spread of the mass that the mesh can hold, or else the densest clump.
Vec3d centreFor(const ParticleStats& stats, const Spread& spread, const PmConfig& mesh);

struct MeshFreedom {
    bool moves = false;
    bool grows = false;
};

/// A better place for the mesh, if the particles call for one. It moves by whole cells before they
/// reach its faces. It grows once a few per cent have left, but not so far as to lose the middle
/// of the system for the sake of what escapes from it.
std::optional<PmConfig> follow(const ParticleStats& stats, const PmConfig& mesh,
                               MeshFreedom freedom);

/// The length on which the finest type of particle is structured: the median radius of a sphere
/// about one of them that holds a twentieth of them.
double structureLength(const Snapshot& snapshot);

/// The scale height of a sech^2 layer like the inner half of the disc; infinity if there is no
/// disc.
double discScaleHeight(const Snapshot& snapshot);

}  // namespace pmsim
