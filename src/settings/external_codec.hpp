// External potentials as a config lists them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/external_potential.hpp"
#include "settings/settings.hpp"

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace pmsim {

std::vector<PotentialRequest> readPotentials(const YAML::Node& list,
                                             const std::filesystem::path& source);

/// Rewrites `request` with plain numbers in `units`, and returns those.
ExternalPotential toRunUnits(PotentialRequest& request, const Units& units);

/// The same potential in other units.
ExternalPotential converted(ExternalPotential potential, const Units& from, const Units& to);

/// Such as "plummer (mass 1, scale_radius 0.5)".
std::string describe(const ExternalPotential& potential);

namespace codec {

/// The list as one line of YAML. A fault in it throws an InputError.
struct PotentialList {
    using Value = std::vector<PotentialRequest>;

    static std::string expects();
    static std::optional<Value> parse(std::string_view text);
    static std::string format(const Value& value);
};

}  // namespace codec
}  // namespace pmsim
