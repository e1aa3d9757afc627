// From what any header says or hints of an expanding universe, to a cosmological snapshot.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

/// Decides whether the file is comoving. If so, it gives the snapshot its cosmology, scale factor
/// and units, and brings its numbers to GADGET's convention; or else says in `file.cosmologyFault`
/// what the settings have to supply.
void resolveCosmology(ParticleInput& file, const ReadOptions& options);

/// The Omega0 that the particles of a periodic snapshot make, in these units over h.
double omegaOfParticles(const Snapshot& snapshot, const Units& units);

/// Takes a cosmological snapshot with a box and units to ComovingConvention::Tipsy.
void toTipsyUnits(Snapshot& snapshot);

}  // namespace pmsim
