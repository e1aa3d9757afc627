#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/picture.hpp"
#include "particles/snapshot.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// What a picture shows. What is left empty is chosen from the first snapshot.
struct View {
    /// An axis for each panel. By default face-on beside edge-on, or one for a cosmological box.
    std::optional<std::vector<int>> linesOfSight{};
    int panelPixels = 600;
    std::optional<unsigned>
        types{};  ///< A bit for each. By default a halo is left out round stars.
    std::optional<Vec3d> centre{};
    std::optional<double> width{};
    std::optional<double> depth{};  ///< By default everything, or a tenth of a cosmological box.
    std::optional<std::array<double, 2>> colourRange{};
};

/// Draws surface density on a log scale. Along z, x is to the right and y up; along y, x and z;
/// along x, y and z. The first snapshot fixes the region and the colours, so pictures can be
/// compared. Unless a centre is given, the region follows an isolated system that has moved a
/// quarter of its width.
class DensityCamera {
public:
    /// With the view, all that is needed to make the same camera again.
    using Settings = std::array<double, 6>;

    /// Each panel's surface density, row by row from the bottom.
    using Exposure = std::vector<std::vector<double>>;

    explicit DensityCamera(const Snapshot& first, const View& view = {});
    DensityCamera(const Settings& settings, const Snapshot& any, const View& view = {});

    [[nodiscard]] Settings settings() const;

    /// The quick part, which needs the particles. `like` has their types and box.
    [[nodiscard]] Exposure expose(const ParticleStats& stats, const Snapshot& like,
                                  double meanMass) const;
    [[nodiscard]] Exposure expose(const Snapshot& snapshot) const;
    [[nodiscard]] Picture develop(const Exposure& exposure) const;
    [[nodiscard]] Picture draw(const Snapshot& snapshot) const;

    [[nodiscard]] const Vec3d& centre() const { return centre_; }
    [[nodiscard]] double width() const { return width_; }

    /// The surface densities at the ends of the colour scale.
    [[nodiscard]] const std::array<double, 2>& colourRange() const { return colourRange_; }

private:
    void frame(const Snapshot& first, const View& view);
    [[nodiscard]] Vec3d centreFor(const ParticleStats& stats) const;
    void chooseColours(const Snapshot& first);

    std::vector<int> linesOfSight_;
    int panelPixels_;
    unsigned types_;
    int bins_;
    bool follows_;
    Vec3d centre_{};
    double width_ = 1;
    double depth_;
    std::array<double, 2> colourRange_{1, 10};
};

/// From black through violet and orange to pale yellow, in equal steps of perceived lightness.
Palette densityPalette();

}  // namespace pmsim
