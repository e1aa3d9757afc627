#include "settings/codecs.hpp"

#include <algorithm>

#include "physics/mesh.hpp"

namespace pmsim::codec {
namespace {

constexpr double largestNumber = 1e30;
constexpr std::string_view none = "none";

constexpr WholeNumber<int> cellsPerSide{.least = minCellsPerSide, .most = maxCellsPerSide};

constexpr Choice fieldNames{NameTable<bool Fields::*, 3>{{{"acceleration", &Fields::acceleration},
                                                          {"potential", &Fields::potential},
                                                          {"density", &Fields::density}}}};

std::vector<std::string_view> listItems(std::string_view text) {
    if (lowerCase(text) == none) return {};
    return splitAtAny(text, "[], ;");
}

std::string formatList(const auto& items) {
    return items.empty() ? std::string(none) : fmt::format("{}", fmt::join(items, ","));
}

}  // namespace

std::string Number::expects() const {
    if (sign == Sign::Any) return "a number";
    return sign == Sign::Positive ? "a positive number" : "a number from 0 up";
}

std::optional<double> Number::parse(std::string_view text) const {
    double least = -largestNumber;
    if (sign != Sign::Any) least = sign == Sign::Positive ? 1 / largestNumber : 0;
    const std::optional<double> number = parseNumber(text);
    return number && *number >= least && *number <= largestNumber ? number : std::nullopt;
}

std::string Switch::expects() {
    return "true, false";
}

std::optional<bool> Switch::parse(std::string_view text) {
    const std::string word = lowerCase(text);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    return std::nullopt;
}

std::string Switch::format(const bool& value) {
    return value ? "true" : "false";
}

std::string Path::expects() {
    return "a path";
}

std::optional<Path::Value> Path::parse(std::string_view text) {
    return Value(text);
}

std::string Path::format(const Value& value) {
    return value.string();
}

std::string Device::expects() {
    return "cpu, gpu, gpu:N";
}

std::optional<DeviceRequest> Device::parse(std::string_view text) {
    const std::string word = lowerCase(text);
    if (word == "cpu") return DeviceRequest{};
    if (word == "gpu") return DeviceRequest{.gpu = 0};
    if (!word.starts_with("gpu:")) return std::nullopt;
    const auto index = WholeNumber<int>{.least = 0, .most = 1023}.parse(word.substr(4));
    return index ? std::optional(DeviceRequest{.gpu = index}) : std::nullopt;
}

std::string Device::format(const DeviceRequest& value) {
    return value.gpu ? fmt::format("gpu:{}", *value.gpu) : "cpu";
}

std::string MeshSize::expects() {
    return fmt::format("{}, or three such as 96,64,32", cellsPerSide.expects());
}

std::optional<Int3> MeshSize::parse(std::string_view text) {
    const auto items = splitAtAny(text, "[], ;xX");
    if (items.size() != 1 && items.size() != 3) return std::nullopt;
    Int3 cells{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<int> count = cellsPerSide.parse(items[axis % items.size()]);
        if (!count) return std::nullopt;
        cells[axis] = *count;
    }
    return cells;
}

std::string MeshSize::format(const Int3& value) {
    return fmt::format("{},{},{}", value.x, value.y, value.z);
}

std::string OutputInterval::expects() {
    return fmt::format("{}, or {}", none, positiveNumber.expects());
}

std::optional<Interval> OutputInterval::parse(std::string_view text) {
    if (lowerCase(text) == none) return Interval{};
    const std::optional<double> time = positiveNumber.parse(text);
    return time ? std::optional(Interval{time}) : std::nullopt;
}

std::string OutputInterval::format(const Interval& value) {
    return value.time ? Number::format(*value.time) : std::string(none);
}

std::string TimeList::expects() {
    return fmt::format("{}, or a list of times such as 1,2.5", none);
}

std::optional<TimeList::Value> TimeList::parse(std::string_view text) {
    Value times;
    for (const std::string_view item : listItems(text)) {
        const std::optional<double> time = Number{}.parse(item);
        if (!time) return std::nullopt;
        times.push_back(*time);
    }
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    return times;
}

std::string TimeList::format(const Value& value) {
    std::vector<std::string> times(value.size());
    std::ranges::transform(value, times.begin(), Number::format);
    return formatList(times);
}

std::string FieldList::expects() {
    return fmt::format("{}, or any of {}", none, fieldNames.expects());
}

std::optional<Fields> FieldList::parse(std::string_view text) {
    Fields fields;
    for (const std::string_view item : listItems(text)) {
        const auto field = fieldNames.parse(item);
        if (!field) return std::nullopt;
        fields.*(*field) = true;
    }
    return fields;
}

std::string FieldList::format(const Fields& value) {
    std::vector<std::string_view> names;
    for (const auto& [name, field] : fieldNames.names) {
        if (value.*field) names.push_back(name);
    }
    return formatList(names);
}

}  // namespace pmsim::codec
