// The SIMD kernels of direct summation. Highway picks the widest instruction set at run time.
#pragma once

#include <cstdint>

#include "core/host_array.hpp"
#include "core/vec3.hpp"
#include "physics/gravity.hpp"

namespace pmsim::cpu {

/// Every SIMD width divides this, and every tile starts at a multiple of it.
inline constexpr int packSize = 16;
inline constexpr int maxTileSize = 512;

/// Bodies as one array for each quantity. At least one whole pack of distant, massless padding
/// follows them.
template <class Real>
struct BodyColumns {
    Vec3<HostArray<Real>> position;
    HostArray<Real> mass;
    Vec3<HostArray<Real>> velocity;  ///< Only for the search for encounters.
    Real softeningSquared = 0;
    Real gravitationalConstant = 0;
};

struct Tile {
    int begin;
    int end;
};

/// Two tiles that are the same or do not overlap, and the sums, indexed by body, that they add to.
template <class Real>
struct TileMeeting {
    const BodyColumns<Real>* bodies;
    Tile targets;
    Tile sources;
    bool withPotential;
    GravityOf<double>* targetSums;
    GravityOf<double>* sourceSums;  ///< Null if the sources are to feel nothing.
};

void meetTiles(const TileMeeting<float>& meeting);
void meetTiles(const TileMeeting<double>& meeting);

/// The largest squared rate of an encounter between `body` and those after it, up to `count`.
double closestEncounterOf(const BodyColumns<float>& bodies, int body, int count);
double closestEncounterOf(const BodyColumns<double>& bodies, int body, int count);

}  // namespace pmsim::cpu
