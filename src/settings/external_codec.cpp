#include "settings/external_codec.hpp"

#include <span>

#include "physics/external_shapes.hpp"
#include "settings/yaml.hpp"

namespace pmsim {
namespace {

using Parameters = std::span<const shapes::Parameter>;

constexpr codec::Triple place{Dimension::Length};

constexpr auto shapeNames = [] {
    NameTable<std::string_view, std::tuple_size_v<shapes::All>> names{};
    std::size_t n = 0;
    std::apply([&](auto... shape) { ((names[n++] = {shape.name, shape.name}), ...); },
               shapes::All{});
    return names;
}();

Parameters parametersOf(std::string_view name) {
    Parameters parameters;
    shapes::forEach([&]<class Shape>(Shape, int /*index*/) {
        if (Shape::name == name) parameters = Shape::parameters;
    });
    return parameters;
}

Quantity readParameter(const YamlSection& section, const shapes::Parameter& parameter) {
    if (parameter.defaultValue && !section.has(parameter.name)) return {*parameter.defaultValue};
    const codec::Number number = parameter.isPositive ? codec::positiveNumber : codec::Number{};
    if (!parameter.dimension) return {section.get(parameter.name, number)};
    return section.get(parameter.name, codec::Measure{*parameter.dimension, number});
}

PotentialRequest readPotential(const YamlSection& section) {
    PotentialRequest request;
    request.shape = section.get("type", codec::Choice{shapeNames});
    const Parameters parameters = parametersOf(request.shape);
    std::vector<std::string_view> keys{"type", "centre"};
    for (const shapes::Parameter& parameter : parameters) keys.push_back(parameter.name);
    section.allowOnly(keys);
    for (const shapes::Parameter& parameter : parameters)
        request.parameters.push_back(readParameter(section, parameter));
    if (const auto centre = section.find("centre", place)) request.centre = *centre;
    return request;
}

}  // namespace

std::vector<PotentialRequest> readPotentials(const YAML::Node& list,
                                             const std::filesystem::path& source) {
    std::vector<PotentialRequest> requests;
    for (const YamlSection& section :
         YamlSection::listOf(list, source, "external", maxExternalPotentials)) {
        requests.push_back(readPotential(section));
    }
    return requests;
}

ExternalPotential toRunUnits(PotentialRequest& request, const Units& units) {
    ExternalPotential potential{.shape = request.shape};
    const Parameters parameters = parametersOf(request.shape);
    for (std::size_t n = 0; n < parameters.size(); ++n) {
        potential.parameters[n] =
            toRunUnits(request.parameters[n], parameters[n].dimension.value_or(Dimension{}), units,
                       fmt::format("The {} potential's {}", request.shape, parameters[n].name));
    }
    potential.centre =
        toRunUnits(request.centre, Dimension::Length, units, "An external potential's centre");
    return potential;
}

ExternalPotential converted(ExternalPotential potential, const Units& from, const Units& to) {
    for (std::size_t n = 0; const shapes::Parameter& parameter : parametersOf(potential.shape)) {
        const auto dimension = parameter.dimension;
        potential.parameters[n++] *= dimension ? from.of(*dimension) / to.of(*dimension) : 1;
    }
    potential.centre = potential.centre * (from.length / to.length);
    return potential;
}

std::string describe(const ExternalPotential& potential) {
    std::vector<std::string> values;
    for (const shapes::Parameter& parameter : parametersOf(potential.shape)) {
        values.push_back(
            fmt::format("{} {:g}", parameter.name, potential.parameters[values.size()]));
    }
    const auto& [x, y, z] = potential.centre;
    if (potential.centre != Vec3d{})
        values.push_back(fmt::format("centre {:g}, {:g}, {:g}", x, y, z));
    return fmt::format("{} ({})", potential.shape, fmt::join(values, ", "));
}

namespace codec {

std::string PotentialList::expects() {
    return fmt::format(
        "none, or a list such as [{{type: plummer, mass: 1, scale_radius: 2}}], of the types {}",
        Choice{shapeNames}.expects());
}

std::optional<PotentialList::Value> PotentialList::parse(std::string_view text) {
    if (lowerCase(text) == "none") return Value{};
    const std::filesystem::path source = "external";
    const YAML::Node node = parseYaml(std::string(text), source);
    if (!node.IsSequence() && !node.IsMap()) return std::nullopt;
    return readPotentials(node, source);
}

std::string PotentialList::format(const Value& value) {
    std::vector<std::string> items;
    for (const PotentialRequest& request : value) {
        std::string item = "{type: " + request.shape;
        const Parameters parameters = parametersOf(request.shape);
        for (std::size_t n = 0; n < parameters.size(); ++n) {
            item +=
                fmt::format(", {}: {}", parameters[n].name, Measure::format(request.parameters[n]));
        }
        items.push_back(fmt::format("{}, centre: [{}]}}", item, Triple::format(request.centre)));
    }
    return items.empty() ? "none" : fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace codec
}  // namespace pmsim
