#include "settings/physical_codecs.hpp"

#include <algorithm>

namespace pmsim {

double toRunUnits(Quantity& quantity, Dimension dimension, const Units& units,
                  std::string_view key) {
    constexpr double heaviestObject = 1e16 * cgs::solarMass;
    refuseIf(dimension == Dimension::Mass && quantity.unit.empty() && units != Units::nbody() &&
                 quantity.value * units.mass > heaviestObject,
             "{} is {:g} units of {:g} Msun, more than any cluster of galaxies. Write "
             "Msun after it.",
             key, quantity.value, units.mass / cgs::solarMass);
    if (quantity.unit.empty()) return quantity.value;
    refuseIf(units == Units::nbody(),
             "{} is given in {}, but with G = 1 the run has no physical scale. "
             "Drop the unit, or give --units.",
             key, quantity.unit);
    quantity = {quantity.value * unitInCgs(quantity.unit, dimension).value_or(0) /
                units.of(dimension)};
    return quantity.value;
}

Vec3d toRunUnits(Vec3<Quantity>& triple, Dimension dimension, const Units& units,
                 std::string_view key) {
    Vec3d values{};
    for (int axis = 0; axis < 3; ++axis)
        values[axis] = toRunUnits(triple[axis], dimension, units, key);
    return values;
}

void toRunUnits(SofteningRequest& request, const Units& units) {
    const auto convert = [&](std::optional<Quantity>& length) {
        if (length) toRunUnits(*length, Dimension::Length, units, "gravity.softening");
    };
    convert(request.ofRest);
    std::ranges::for_each(request.ofType, convert);
}

}  // namespace pmsim

namespace pmsim::codec {
namespace {

constexpr Measure anyTime{Dimension::Time, {}};
constexpr Measure softeningLength{Dimension::Length, {Number::Sign::NotNegative}};

std::optional<SofteningRequest> parseSoftenings(std::string_view text) {
    SofteningRequest request;
    const auto items = listItems(text, ",;");
    for (const std::string_view item : items) {
        const std::size_t equals = item.find_first_of("=:");
        std::optional<Quantity>* length = &request.ofRest;
        if (equals != std::string_view::npos) {
            const auto type = Choice{typeNames}.parse(trimmed(item.substr(0, equals)));
            if (!type) return std::nullopt;
            length = &request.ofType[*type];
        }
        if (length->has_value()) return std::nullopt;
        *length = softeningLength.parse(trimmed(item.substr(equals + 1)));
        if (!length->has_value()) return std::nullopt;
    }
    return items.empty() ? std::nullopt : std::optional(request);
}

std::string formatSoftenings(const SofteningRequest& request) {
    std::vector<std::string> items;
    if (request.ofRest) items.push_back(Measure::format(*request.ofRest));
    for (int type = gasType + 1; type < particleTypeCount; ++type) {
        if (const auto& length = request.ofType[type]) {
            items.push_back(
                fmt::format("{}={}", nameOf(typeNames, type), Measure::format(*length)));
        }
    }
    return formatList(items);
}

std::optional<double> parseClockTime(std::string_view text) {
    const auto parts = splitAtAny(text, ":");
    if (parts.size() != 3) return std::nullopt;
    double seconds = 0;
    for (const std::string_view part : parts) {
        const auto count = WholeNumber<int>{.least = 0, .most = 100'000}.parse(part);
        if (!count) return std::nullopt;
        seconds = 60 * seconds + *count;
    }
    return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

}  // namespace

std::string Measure::expects() const {
    return fmt::format("{}, perhaps with a unit ({})", number.expects(), unitNames(dimension));
}

std::optional<Quantity> Measure::parse(std::string_view text) const {
    const std::size_t unitStart = text.find_last_of("0123456789.") + 1;
    const std::string_view unit = trimmed(text.substr(unitStart));
    const std::optional<double> value = number.parse(trimmed(text.substr(0, unitStart)));
    if (!value || (!unit.empty() && !unitInCgs(unit, dimension))) return std::nullopt;
    return Quantity{*value, std::string(unit)};
}

std::string Measure::format(const Quantity& value) {
    return Number::format(value.value) + (value.unit.empty() ? "" : " " + value.unit);
}

constexpr Plain<double> angle{
    [] { return std::string("a number of degrees"); },
    [](std::string_view text) -> std::optional<double> {
        const std::size_t unitStart = text.find_last_of("0123456789.") + 1;
        const std::string unit = lowerCase(trimmed(text.substr(unitStart)));
        if (!unit.empty() && unit != "deg" && unit != "degrees") return std::nullopt;
        return Number{}.parse(text.substr(0, unitStart));
    },
    nullptr};

std::string Triple::expects() {
    return "three numbers such as 1,0,-2.5, each perhaps with a unit";
}

std::optional<Triple::Value> Triple::parse(std::string_view text) const {
    const auto items = listItems(text, ",;");
    if (items.size() != 3) return std::nullopt;
    Value triple;
    for (int axis = 0; axis < 3; ++axis) {
        const auto item = Measure{dimension, {}}.parse(items[axis]);
        if (!item) return std::nullopt;
        triple[axis] = *item;
    }
    return triple;
}

std::string Triple::format(const Value& value) {
    return formatList(
        {Measure::format(value.x), Measure::format(value.y), Measure::format(value.z)});
}

constexpr Plain<SofteningRequest> softeningLengths{
    [] {
        return softeningLength.expects() +
               ", or one for each type, such as halo=300pc,disc=50pc,5=2pc";
    },
    parseSoftenings, formatSoftenings};

constexpr Plain<std::vector<Quantity>> timeList{
    [] { return std::string("none, or a list of times such as 1,2.5 or 1 Gyr,2 Gyr"); },
    [](std::string_view text) -> std::optional<std::vector<Quantity>> {
        std::vector<Quantity> times;
        for (const std::string_view item : listItems(text, ",;")) {
            std::optional<Quantity> time = anyTime.parse(item);
            if (!time) return std::nullopt;
            times.push_back(*std::move(time));
        }
        return times;
    },
    [](const std::vector<Quantity>& value) {
        std::vector<std::string> times(value.size());
        std::ranges::transform(value, times.begin(), Measure::format);
        return formatList(times);
    }};

// A bare number is refused: Slurm would read minutes, and PBS seconds.
constexpr Plain<double> wallTime{
    [] { return std::string("a duration such as 90 s, 45 min, 11.5 h or 11:30:00"); },
    [](std::string_view text) -> std::optional<double> {
        if (text.find(':') != std::string_view::npos) return parseClockTime(text);
        const auto duration = Measure{Dimension::Time, positiveNumber}.parse(text);
        const auto unit = duration ? unitInCgs(duration->unit, Dimension::Time) : std::nullopt;
        return duration && unit ? std::optional(duration->value * *unit) : std::nullopt;
    },
    [](const double& value) { return Measure::format({value, "s"}); }};

constexpr Plain<NamedUnits> unitSystem{
    [] {
        return std::string(
            "nbody (G = 1), galactic (kpc, 1e10 Msun, km/s), cosmological (Mpc/h, 1e10 Msun/h, "
            "km/s), or a length, a mass and a velocity such as pc,Msun,km/s");
    },
    [](std::string_view text) -> std::optional<NamedUnits> {
        const std::string word = lowerCase(text);
        if (word == "nbody") return NamedUnits{word, Units::nbody()};
        if (word == "galactic") return NamedUnits{word, Units::galactic()};
        if (word == "cosmological") return NamedUnits{word, Units::cosmological()};

        const auto items = listItems(text, ",;");
        if (items.size() != 3) return std::nullopt;
        const double length = unitInCgs(items[0], Dimension::Length).value_or(0);
        const double mass = unitInCgs(items[1], Dimension::Mass).value_or(0);
        const double velocity = unitInCgs(items[2], Dimension::Velocity).value_or(0);
        const Units units = Units::physical(length, mass, velocity);
        if (std::min({length, mass, velocity}) <= 0 ||
            !std::isnormal(units.gravitationalConstant)) {
            return std::nullopt;
        }
        return NamedUnits{formatList({items.begin(), items.end()}), units};
    },
    [](const NamedUnits& value) { return value.name; }};

}  // namespace pmsim::codec
