// What a particle carries besides its position, velocity and mass.
//
// A column has a `name`, and a `Value` of 4 or 8 bytes. `of` makes it for a system that needs it.
// Called with a particle, while all are still in input order, it gives that one's first value. One
// that `followsFromOrder` is left out of a set whose particles never leave that order.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "particles/bodies.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// Of the particles that this rank holds.
inline TypeGroups typeGroupsOf(const Snapshot& snapshot) {
    TypeGroups groups;
    for (int type = 0; type < particleTypeCount; ++type) {
        const std::size_t end = snapshot.firstOfType(type + 1);
        const IndexRange held = snapshot.held().partOf({0, static_cast<std::int64_t>(end)});
        groups.ends[type] = end < snapshot.size() ? static_cast<std::uint32_t>(held.count) : ~0U;
    }
    return groups;
}

}  // namespace pmsim

namespace pmsim::columns {

/// The place in its home rank's snapshot, and so the way to its ID.
struct InputIndex {
    using Value = std::uint32_t;
    static constexpr std::string_view name = "input index";
    static constexpr bool followsFromOrder = true;

    static std::optional<InputIndex> of(const Snapshot& /*start*/) { return InputIndex{}; }
    PMSIM_HD Value operator()(const Bodies& /*bodies*/, std::int64_t i) const {
        return static_cast<Value>(i);
    }
};

struct Type {
    using Value = std::uint32_t;
    static constexpr std::string_view name = "type";
    static constexpr bool followsFromOrder = true;

    static std::optional<Type> of(const Snapshot& start) {
        const bool mixed = std::ranges::max(start.countByType) < start.size();
        return mixed ? std::optional(Type{}) : std::nullopt;
    }
    PMSIM_HD Value operator()(const Bodies& bodies, std::int64_t i) const {
        return bodies.groups.typeAt(i);
    }
};

/// The rank whose snapshot holds it.
struct HomeRank {
    using Value = std::uint32_t;
    static constexpr std::string_view name = "home rank";
    Value rank;

    static std::optional<HomeRank> of(const Snapshot& start) {
        const HomeRank own{static_cast<Value>(start.ranks.rank())};
        return start.ranks.alone() ? std::nullopt : std::optional(own);
    }
    PMSIM_HD Value operator()(const Bodies& /*bodies*/, std::int64_t /*i*/) const { return rank; }
};

using All = std::tuple<InputIndex, Type, HomeRank>;

/// What those that a system needs take for each particle.
inline int bytesFor(const Snapshot& start) {
    const auto sum = [&]<class... Column>(Column...) {
        return ((Column::of(start) ? sizeof(typename Column::Value) : 0) + ...);
    };
    return static_cast<int>(std::apply(sum, All{}));
}

}  // namespace pmsim::columns
