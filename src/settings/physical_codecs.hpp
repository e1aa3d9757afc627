// Codecs for values that have units.
#pragma once

#include "settings/codecs.hpp"

namespace pmsim {

/// Rewrites the setting `key` as plain numbers in `units`, and returns those.
double toRunUnits(Quantity& quantity, Dimension dimension, const Units& units,
                  std::string_view key);
Vec3d toRunUnits(Vec3<Quantity>& triple, Dimension dimension, const Units& units,
                 std::string_view key);
void toRunUnits(SofteningRequest& request, const Units& units);

}  // namespace pmsim

namespace pmsim::codec {

/// A number, with or without a unit after it.
struct Measure {
    using Value = Quantity;
    Dimension dimension;
    Number number;

    [[nodiscard]] std::string expects() const;
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
    static std::string format(const Value& value);
};

/// A place or a velocity.
struct Triple {
    using Value = Vec3<Quantity>;
    Dimension dimension;

    static std::string expects();
    [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
    static std::string format(const Value& value);
};

extern const Plain<double> angle;  ///< In degrees. It is only read.
extern const Plain<SofteningRequest> softeningLengths;
extern const Plain<std::vector<Quantity>> timeList;
extern const Plain<double> wallTime;  ///< In seconds.
extern const Plain<NamedUnits> unitSystem;

}  // namespace pmsim::codec
