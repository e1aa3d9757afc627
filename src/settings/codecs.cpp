#include "settings/codecs.hpp"

#include <algorithm>
#include <cctype>

#include "physics/mesh.hpp"

namespace pmsim::codec {
namespace {

constexpr double largestNumber = 1e30;
constexpr std::string_view none = "none";

constexpr WholeNumber<int> cellsPerSide{.least = minCellsPerSide, .most = maxCellsPerSide};

constexpr Choice fieldNames{NameTable<bool Fields::*, 3>{{{"acceleration", &Fields::acceleration},
                                                          {"potential", &Fields::potential},
                                                          {"density", &Fields::density}}}};

}  // namespace

std::vector<std::string_view> listItems(std::string_view text, std::string_view separators) {
    if (lowerCase(text) == none) return {};
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    std::vector<std::string_view> items = splitAtAny(text, separators);
    for (std::string_view& item : items) item = trimmed(item);
    return items;
}

std::string formatList(const std::vector<std::string>& items) {
    return items.empty() ? std::string(none) : fmt::format("{}", fmt::join(items, ","));
}

std::string Number::expects() const {
    if (sign == Sign::Any) return "a number from -1e30 to 1e30";
    return sign == Sign::Positive ? "a number from 1e-30 to 1e30" : "a number from 0 to 1e30";
}

std::optional<double> Number::parse(std::string_view text) const {
    double least = -largestNumber;
    if (sign != Sign::Any) least = sign == Sign::Positive ? 1 / largestNumber : 0;
    const std::optional<double> number = parseNumber(text);
    return number && *number >= least && *number <= largestNumber ? number : std::nullopt;
}

std::optional<std::int64_t> ParticleCount::parse(std::string_view text) const {
    if (!text.ends_with("^3")) return WholeNumber::parse(text);
    const auto side =
        WholeNumber{1, static_cast<Value>(std::cbrt(most))}.parse(text.substr(0, text.size() - 2));
    return side ? std::optional(*side * *side * *side) : std::nullopt;
}

std::optional<double> Between::parse(std::string_view text) const {
    const std::optional<double> number = parseNumber(text);
    return number && *number >= least && *number <= most ? number : std::nullopt;
}

std::string NumberList::expects() const {
    return fmt::format("none, or a list of {} such as 2,1,0.5", ofWhat);
}

std::optional<NumberList::Value> NumberList::parse(std::string_view text) const {
    Value numbers;
    for (const std::string_view item : listItems(text)) {
        const std::optional<double> value = number.parse(item);
        if (!value) return std::nullopt;
        numbers.push_back(*value);
    }
    return numbers;
}

std::string NumberList::format(const Value& value) {
    std::vector<std::string> items(value.size());
    std::ranges::transform(value, items.begin(), Number::format);
    return formatList(items);
}

constexpr Plain<bool> trueOrFalse{
    [] { return std::string("true, false"); },
    [](std::string_view text) -> std::optional<bool> {
        const std::string word = lowerCase(text);
        if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
        if (word == "false" || word == "no" || word == "off" || word == "0") return false;
        return std::nullopt;
    },
    [](const bool& value) -> std::string { return value ? "true" : "false"; }};

constexpr Plain<std::filesystem::path> path{
    [] { return std::string("a path"); },
    [](std::string_view text) -> std::optional<std::filesystem::path> {
        return std::filesystem::path(text);
    },
    [](const std::filesystem::path& value) { return value.string(); }};

constexpr Plain<DeviceRequest> device{
    [] { return std::string("cpu, gpu, gpu:N"); },
    [](std::string_view text) -> std::optional<DeviceRequest> {
        const std::string word = lowerCase(text);
        if (word == "cpu") return DeviceRequest{};
        if (word == "gpu") return DeviceRequest{.gpu = 0};
        if (!word.starts_with("gpu:")) return std::nullopt;
        const auto index = WholeNumber<int>{.least = 0, .most = 1023}.parse(word.substr(4));
        return index ? std::optional(DeviceRequest{.gpu = index}) : std::nullopt;
    },
    [](const DeviceRequest& value) -> std::string {
        return value.gpu ? fmt::format("gpu:{}", *value.gpu) : "cpu";
    }};

constexpr Plain<Int3> meshSize{
    [] { return fmt::format("{}, or three such as 96,64,32", cellsPerSide.expects()); },
    [](std::string_view text) -> std::optional<Int3> {
        const auto items = splitAtAny(text, "[], ;xX");
        if (items.size() != 1 && items.size() != 3) return std::nullopt;
        Int3 cells{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::optional<int> count = cellsPerSide.parse(items[axis % items.size()]);
            if (!count) return std::nullopt;
            cells[axis] = *count;
        }
        return cells;
    },
    [](const Int3& value) { return fmt::format("{},{},{}", value.x, value.y, value.z); }};

constexpr Plain<Kernel> kernelName{
    [] {
        return fmt::format("{}, {}", Choice{pmKernelNames}.expects(),
                           Choice{directKernelNames}.expects());
    },
    [](std::string_view text) -> std::optional<Kernel> {
        if (const auto kernel = Choice{pmKernelNames}.parse(text)) return *kernel;
        if (const auto kernel = Choice{directKernelNames}.parse(text)) return *kernel;
        return std::nullopt;
    },
    [](const Kernel& value) {
        if (const auto* kernel = std::get_if<PmKernel>(&value))
            return Choice{pmKernelNames}.format(*kernel);
        return Choice{directKernelNames}.format(std::get<DirectKernel>(value));
    }};

constexpr Plain<std::vector<std::string>> nameList{
    [] { return fmt::format("{}, or a list of names such as id,x,y,z,vx,vy,vz,-,m", none); },
    [](std::string_view text) -> std::optional<std::vector<std::string>> {
        const auto items = listItems(text);
        const auto isPlain = [](unsigned char c) {
            return std::isalnum(c) != 0 || c == '_' || c == '-';
        };
        const bool allPlain = std::ranges::all_of(
            items, [&](std::string_view item) { return std::ranges::all_of(item, isPlain); });
        return allPlain ? std::optional(std::vector<std::string>(items.begin(), items.end()))
                        : std::nullopt;
    },
    [](const std::vector<std::string>& value) { return formatList(value); }};

constexpr Plain<Fields> fieldList{
    [] { return fmt::format("{}, or any of {}", none, fieldNames.expects()); },
    [](std::string_view text) -> std::optional<Fields> {
        Fields fields;
        for (const std::string_view item : listItems(text)) {
            const auto field = fieldNames.parse(item);
            if (!field) return std::nullopt;
            fields.*(*field) = true;
        }
        return fields;
    },
    [](const Fields& value) {
        std::vector<std::string> names;
        for (const auto& [name, field] : fieldNames.names)
            if (value.*field) names.emplace_back(name);
        return formatList(names);
    }};

}  // namespace pmsim::codec
