#pragma once

#include <string_view>

#include "analysis/bulk.hpp"
#include "io/particle_file.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim {

/// Reads the input, or makes the model. The `units` setting says what its numbers mean, and changes
/// none of them.
ParticleFile loadInput(const Settings& settings, const Ranks& ranks = {});

/// Whether the virial ratio with G = 1 is absurd.
bool contradictsNbodyUnits(const Snapshot& snapshot);

/// The virial ratio in `units`, or under each usual choice if they are unknown; empty if it has
/// none.
std::string describeVirialRatio(const Bulk& bulk, const std::optional<Units>& units);

/// Returns the units to run in. Throws an InputError if they are unknown, or if G = 1 is only a
/// custom that this system contradicts: a wrong G is a wrong run.
Units unitsToRunIn(const ParticleFile& input, const std::filesystem::path& path,
                   bool selfGravitating);

/// Replaces `auto` by `choice`, and returns the setting's value.
template <class T>
T& settle(std::optional<T>& setting, const std::type_identity_t<T>& choice) {
    return setting ? *setting : setting.emplace(choice);
}

/// `value`, which is positive, to two significant figures: an automatic choice that reads well.
double roundedToTwoFigures(double value);

}  // namespace pmsim
