#pragma once

#include <filesystem>
#include <string_view>

#include "io/particle_file.hpp"
#include "observe/bulk.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim {

/// Reads the input or makes the model, with what the settings add to it, to be looked at.
ParticleInput readInput(const Settings& settings, const Ranks& ranks = {});

/// The same, to be run or converted. It refuses an input whose expansion is in doubt, and isolates
/// a halo from a box if that is asked for.
ParticleInput loadInput(const Settings& settings, const Ranks& ranks = {});

/// Whether it fills a cube as a box would, and neither its format nor the settings say whether
/// it is cosmological.
bool seemsToHideABox(const ParticleInput& input, const Settings& settings);

inline constexpr std::string_view hiddenBoxAdvice =
    "fills a cube like a cosmological box, but holds no cosmology. Give --box and "
    "--set cosmology.omega_matter=..., or if it is not comoving, --boundary.";

/// Throws an InputError with the input's `cosmologyFault`, if it has one.
void refuseCosmologyFault(const ParticleInput& input, const std::filesystem::path& path);

/// Whether the virial ratio with G = 1 is absurd, or far nearer 1 in some usual units.
bool contradictsNbodyUnits(const Snapshot& snapshot);

/// The virial ratio in `units`, or under each usual choice if they are unknown; empty if it has
/// none.
std::string describeVirialRatio(const Bulk& bulk, const std::optional<Units>& units);

/// Returns the units to run in. Throws an InputError if they are unknown, or if G = 1 is only a
/// custom that this system contradicts: a wrong G is a wrong run.
Units unitsToRunIn(const ParticleInput& input, const std::filesystem::path& path,
                   bool selfGravitating);

/// `value`, which is positive, to two significant figures: an automatic choice that reads well.
double roundedToTwoFigures(double value);

/// Whether a cosmological snapshot holds only a part of its box, such as one halo.
bool isCutOutOfItsBox(const Snapshot& snapshot);

/// Makes such a snapshot an isolated system at t = 0, in physical lengths, masses and velocities,
/// with the Hubble flow about its middle. Throws an InputError if its units cannot be told.
void isolateHalo(ParticleInput& input, const std::filesystem::path& path);

}  // namespace pmsim
