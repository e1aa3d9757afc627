// A codec reads and writes one kind of value, and says what it `expects`. `parse` gives nothing
// for a text that is not such a value, and reads back exactly what `format` writes.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "settings/settings.hpp"

namespace pmsim::codec {

/// The items of a list, which is empty if it is the word `none`.
std::vector<std::string_view> listItems(std::string_view text, std::string_view separators = ",; ");
std::string formatList(const std::vector<std::string>& items);

template <class Integer>
struct WholeNumber {
    using Value = Integer;
    Integer least;
    Integer most;

    [[nodiscard]] std::string expects() const {
        return fmt::format("a whole number from {} to {}", least, most);
    }
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const {
        const std::optional<double> number = parseNumber(text);
        if (!number || std::floor(*number) != *number) return std::nullopt;
        if (*number < static_cast<double>(least) || *number > static_cast<double>(most))
            return std::nullopt;
        return static_cast<Value>(*number);
    }
    static std::string format(Value value) { return std::to_string(value); }
};

/// Also as a cube, such as 128^3.
struct ParticleCount : WholeNumber<std::int64_t> {
    [[nodiscard]] std::string expects() const {
        return WholeNumber::expects() + ", or a cube such as 128^3";
    }
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
};

inline constexpr ParticleCount particleCount{{1, maxParticles}};
inline constexpr WholeNumber<std::int64_t> seed{0, (std::int64_t{1} << 53) - 1};

/// The limits keep every quantity, and its inverse, inside single precision.
struct Number {
    using Value = double;
    enum class Sign : std::uint8_t { Any, NotNegative, Positive };
    Sign sign = Sign::Any;

    [[nodiscard]] std::string expects() const;
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
    static std::string format(Value value) { return fmt::format("{}", value); }
};

struct Between {
    using Value = double;
    double least;
    double most;

    [[nodiscard]] std::string expects() const {
        return fmt::format("a number from {} to {}", least, most);
    }
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
    static std::string format(Value value) { return Number::format(value); }
};

inline constexpr Between redshift{-0.99, 10'000};

struct NumberList {
    using Value = std::vector<double>;
    Between number;
    std::string_view ofWhat;

    [[nodiscard]] std::string expects() const;
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
    static std::string format(const Value& value);
};

inline constexpr Number positiveNumber{Number::Sign::Positive};

template <class T, std::size_t Size>
struct Choice {
    using Value = T;
    NameTable<T, Size> names;

    [[nodiscard]] std::string expects() const {
        std::string list;
        for (const auto& choice : names)
            list += fmt::format("{}{}", list.empty() ? "" : ", ", choice.name);
        return list;
    }
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const {
        const auto found = std::ranges::find(names, lowerCase(text), &Named<T>::name);
        return found == names.end() ? std::nullopt : std::optional(found->value);
    }
    [[nodiscard]] std::string format(Value value) const {
        return std::string(nameOf(names, value));
    }
};

template <class T, std::size_t Size>
Choice(NameTable<T, Size>) -> Choice<T, Size>;

/// Lets a word, such as `auto`, stand for no value.
template <class Inner>
struct OrWord {
    using Value = std::optional<typename Inner::Value>;
    Inner inner;
    std::string_view word;

    [[nodiscard]] std::string expects() const {
        return fmt::format("{}, or {}", word, inner.expects());
    }
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const {
        if (lowerCase(text) == word) return std::optional<Value>(std::in_place);
        const Value value = inner.parse(text);
        return value ? std::optional<Value>(std::in_place, value) : std::nullopt;
    }
    [[nodiscard]] std::string format(const Value& value) const {
        return value ? inner.format(*value) : std::string(word);
    }
};

template <class Inner>
OrWord<Inner> orWord(std::string_view word, const Inner& inner) {
    return {.inner = inner, .word = word};
}

template <class Inner>
OrWord<Inner> orAuto(const Inner& inner) {
    return orWord("auto", inner);
}

/// A codec with no parameters.
template <class T>
struct Plain {
    using Value = T;
    std::string (*expects)();
    std::optional<T> (*parse)(std::string_view text);
    std::string (*format)(const T& value);
};

extern const Plain<bool> trueOrFalse;
extern const Plain<std::filesystem::path> path;
extern const Plain<DeviceRequest> device;
extern const Plain<Int3> meshSize;
extern const Plain<Kernel> kernelName;
extern const Plain<std::vector<std::string>> nameList;
extern const Plain<Fields> fieldList;

/// Parses `text`, or throws an InputError that names `subject` and says what it takes.
template <class Codec>
Codec::Value parseOrReject(const Codec& codec, std::string_view text, std::string_view subject) {
    if (auto value = codec.parse(text)) return *std::move(value);
    throw InputError("{} cannot be \"{}\". It takes: {}.", subject, text, codec.expects());
}

}  // namespace pmsim::codec
