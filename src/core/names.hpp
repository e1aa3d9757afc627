#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace pmsim {

/// What users call a value. A table of these is the one list of an option's choices.
template <class Value>
struct Named {
    std::string_view name;
    Value value;
};

template <class Value, std::size_t Size>
using NameTable = std::array<Named<Value>, Size>;

template <class Value, std::size_t Size>
constexpr std::string_view nameOf(const NameTable<Value, Size>& table, const Value& value) {
    return std::ranges::find(table, value, &Named<Value>::value)->name;
}

}  // namespace pmsim
