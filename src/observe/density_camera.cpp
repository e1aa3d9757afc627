#include "observe/density_camera.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/particles/host_stats.hpp"
#include "observe/sample.hpp"
#include "observe/structure.hpp"
#include "particles/mass_range.hpp"

namespace pmsim {
namespace {

constexpr int gapPixels = 4;

/// The view is this many times as wide as a cube that holds 90% of the particles.
constexpr double zoomOut = 2.2;
constexpr double largestContrast = 1e4;

std::uint64_t countOf(unsigned types, const Snapshot& snapshot) {
    std::uint64_t count = 0;
    for (int type = 0; type < particleTypeCount; ++type)
        count += (types >> type & 1) * snapshot.countByType[type];
    return count;
}

unsigned visibleTypes(const Snapshot& snapshot) {
    constexpr unsigned stars = TypeSelection::allTypes & ~(1U << haloType);
    const std::uint64_t count = countOf(stars, snapshot);
    return count >= 1000 && count < snapshot.size() && !snapshot.box ? stars
                                                                     : TypeSelection::allTypes;
}

/// Few particles get coarse bins, so that they show.
int binsFor(std::uint64_t particleCount, int pixels) {
    int pixelsPerBin = 1;
    while (pixelsPerBin < 4 && 2.7 * square<double>(pixels) > static_cast<double>(particleCount) *
                                                                  std::pow(pixelsPerBin, 3.3)) {
        pixelsPerBin *= 2;
    }
    return pixels / pixelsPerBin;
}

/// Two bins to a particle: any other count would beat against an early lattice.
int binsForLattice(const Snapshot& snapshot, double width, int pixels) {
    const double across =
        std::cbrt(static_cast<double>(snapshot.size())) * width / snapshot.box.value_or(width);
    return static_cast<int>(std::clamp<double>(std::round(2 * across), 16, pixels));
}

std::vector<Vec3d> sampleOf(unsigned types, const Snapshot& snapshot) {
    const std::uint64_t wanted = 20'000 * snapshot.size() / countOf(types, snapshot);
    std::vector<std::size_t> indices = sampleIndices(snapshot.size(), wanted);
    for (int type = 0; type < particleTypeCount; ++type) {
        if ((types >> type & 1) != 0) continue;
        std::erase_if(indices, [&](std::int64_t i) { return snapshot.ofType(type).contains(i); });
    }
    return positionsAt(snapshot, indices);
}

}  // namespace

DensityCamera::DensityCamera(const Settings& settings, const Snapshot& any, const View& view)
    : linesOfSight_(view.linesOfSight.value_or(any.cosmology ? std::vector{2} : std::vector{2, 1})),
      panelPixels_(view.panelPixels),
      types_(view.types.value_or(visibleTypes(any))),
      bins_(any.cosmology ? binsForLattice(any, settings[3], panelPixels_)
                          : binsFor(countOf(types_, any), panelPixels_)),
      follows_(!view.centre && !any.box),
      centre_{settings[0], settings[1], settings[2]},
      width_(settings[3]),
      depth_(view.depth.value_or(
          any.cosmology && any.box ? *any.box / 10 : std::numeric_limits<double>::infinity())),
      colourRange_{settings[4], settings[5]} {}

DensityCamera::DensityCamera(const Snapshot& first, const View& view)
    : DensityCamera({0, 0, 0, 1, 1, 10}, first, view) {
    if (first.cosmology && first.box) {
        const double box = *first.box;
        const double mean = massRangeOf(first).total / std::pow(box, 3) * std::min(depth_, box);
        centre_ = view.centre.value_or(Vec3d{box, box, box} * 0.5);
        width_ = view.width.value_or(box);
        bins_ = binsForLattice(first, width_, panelPixels_);
        colourRange_ = view.colourRange.value_or(std::array{mean / 5, 30 * mean});
        return;
    }
    frame(first, view);
    if (view.colourRange) {
        colourRange_ = *view.colourRange;
    } else {
        chooseColours(first);
    }
}

void DensityCamera::frame(const Snapshot& first, const View& view) {
    const std::vector<Vec3d> sample = sampleOf(types_, first);
    centre_ = view.centre.value_or(middleOf(sample, first.box));

    std::vector<double> reach(sample.size());
    std::ranges::transform(sample, reach.begin(), [&](const Vec3d& position) {
        const Vec3d d = separation(position, centre_, first.box);
        return std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    });
    // A halo with a long tail is framed by its inner half.
    width_ =
        view.width.value_or(zoomOut * 2 * std::min(quantile(reach, 0.9), 3 * quantile(reach, 0.5)));
    if (first.box && !view.width && (width_ >= *first.box || sample.size() == 1)) {
        width_ = *first.box;
        centre_ = view.centre.value_or(Vec3d{1, 1, 1} * (width_ / 2));
    }
    if (width_ == 0) width_ = 1;
}

/// By the first panel, with room above it for what collapses later.
void DensityCamera::chooseColours(const Snapshot& first) {
    DensityCamera onePanel = *this;
    onePanel.linesOfSight_.resize(1);
    std::vector<double> densities = onePanel.expose(first).front();
    std::erase(densities, 0.0);
    if (densities.empty()) return;
    const auto [least, most] = std::ranges::minmax(densities);
    colourRange_ = {std::max(least / 2, 4 * most / largestContrast), 4 * most};
}

Vec3d DensityCamera::centreFor(const ParticleStats& stats) const {
    if (!follows_) return centre_;
    const Vec3d middle = Spread(stats, centre_, width_).without(0.25).centre;
    if (norm(middle - centre_) < width_ / 4) return centre_;
    return Spread(stats, middle, width_).without(0.25).centre;
}

DensityCamera::Settings DensityCamera::settings() const {
    return {centre_.x, centre_.y, centre_.z, width_, colourRange_[0], colourRange_[1]};
}

DensityCamera::Exposure DensityCamera::expose(const ParticleStats& stats, const Snapshot& like,
                                              double meanMass) const {
    // Tracers alone are counted.
    const double densityPerWeight = (meanMass > 0 ? meanMass : 1) * square(bins_ / width_);
    const Vec3d centre = centreFor(stats);
    Exposure exposure;
    for (const int axis : linesOfSight_) {
        tally::Projection projection{.frame = {centre, like.box.value_or(0)},
                                     .right = {},
                                     .up = {},
                                     .width = width_,
                                     .depth = depth_,
                                     .binsPerSide = bins_,
                                     .types = TypeSelection{types_}};
        projection.right[axis == 0 ? 1 : 0] = 1;
        projection.up[axis == 2 ? 1 : 2] = 1;
        for (double& bin : exposure.emplace_back(stats(projection))) bin *= densityPerWeight;
    }
    return exposure;
}

DensityCamera::Exposure DensityCamera::expose(const Snapshot& snapshot) const {
    return expose(statsOf(snapshot), snapshot, massRangeOf(snapshot).mean());
}

Picture DensityCamera::develop(const Exposure& exposure) const {
    constexpr std::uint8_t gapLevel = 64;
    const auto panels = static_cast<int>(exposure.size());
    const int width = panels * (panelPixels_ + gapPixels) - gapPixels;
    Picture picture{.width = width,
                    .height = panelPixels_,
                    .pixels = std::vector(std::size_t{1} * width * panelPixels_, gapLevel),
                    .palette = densityPalette()};

    const auto [faintest, brightest] = colourRange_;
    const double levelsPerLog = 255 / std::log(brightest / faintest);
    std::vector<std::uint8_t> levels(exposure.front().size());
    for (int panel = 0; panel < panels; ++panel) {
        std::ranges::transform(
            exposure[panel], levels.begin(), [&](double density) -> std::uint8_t {
                if (density <= faintest) return 0;
                return static_cast<std::uint8_t>(
                    std::min(levelsPerLog * std::log(density / faintest), 255.0));
            });
        for (int row = 0; row < panelPixels_; ++row) {
            const int firstBin = (panelPixels_ - 1 - row) * bins_ / panelPixels_ * bins_;
            const int firstPixel = row * width + panel * (panelPixels_ + gapPixels);
            for (int column = 0; column < panelPixels_; ++column) {
                picture.pixels[firstPixel + column] =
                    levels[firstBin + column * bins_ / panelPixels_];
            }
        }
    }
    return picture;
}

Picture DensityCamera::draw(const Snapshot& snapshot) const {
    return develop(expose(snapshot));
}

}  // namespace pmsim
