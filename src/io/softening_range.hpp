#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/particle_file.hpp"

namespace pmsim {

/// The Plummer lengths of a format that gives one to each particle, where pmsim has one for each
/// type.
struct SofteningRange {
    float least = std::numeric_limits<float>::infinity();
    float most = 0;
    double sum = 0;
    double count = 0;

    void add(float softening) { *this += {softening, softening, softening, 1}; }

    SofteningRange& operator+=(const SofteningRange& other) {
        least = std::min(least, other.least);
        most = std::max(most, other.most);
        sum += other.sum;
        count += other.count;
        return *this;
    }

    /// The one length that stands for them, if they are alike.
    [[nodiscard]] std::optional<double> common(Notes& notes) const {
        if (most == 0) return std::nullopt;
        const bool usable = std::isfinite(sum) && least >= 1e-30F && most <= 2 * least;
        if (usable && least == most) return least;
        notes.push_back(
            fmt::format("The file's softenings range from {:g} to {:g}{}", least, most,
                        usable ? "; their mean stands for all." : ", so they are not used."));
        return usable ? std::optional(sum / count) : std::nullopt;
    }
};

}  // namespace pmsim
