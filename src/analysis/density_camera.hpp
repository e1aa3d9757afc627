#pragma once

#include <array>
#include <vector>

#include "core/picture.hpp"
#include "core/snapshot.hpp"

namespace pmsim {

/// Draws projected density on a log scale: face-on (x right, y up) beside edge-on (x right, z up).
/// The region and the colour scale are fixed by the first snapshot, so pictures can be compared.
class DensityCamera {
public:
    /// All that is needed to make the same camera again.
    using Settings = std::array<double, 6>;

    explicit DensityCamera(const Snapshot& first);
    DensityCamera(const Settings& settings, std::size_t particleCount);

    [[nodiscard]] Settings settings() const;

    [[nodiscard]] Picture draw(const Snapshot& snapshot) const;

    [[nodiscard]] const Vec3d& centre() const { return centre_; }
    [[nodiscard]] double width() const { return width_; }

private:
    /// Mass per bin: the face-on panel, then the edge-on one, each row by row from the bottom.
    [[nodiscard]] std::vector<double> project(const Snapshot& snapshot) const;

    Vec3d centre_{};
    double width_ = 1;
    int bins_;
    double faintest_ = 1;  ///< The masses per bin at the ends of the colour scale.
    double brightest_ = 1;
};

}  // namespace pmsim
