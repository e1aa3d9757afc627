#include "analysis/density_camera.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/palette.hpp"
#include "analysis/sample.hpp"

namespace pmsim {
namespace {

constexpr int panelPixels = 600;
constexpr int gapPixels = 4;

/// The view is this many times as wide as a cube that holds 90% of the particles.
constexpr double zoomOut = 2.2;
constexpr double largestContrast = 1e4;

/// Few particles get coarse bins, so that they show.
int binsFor(std::size_t particleCount) {
    if (particleCount >= 1'000'000) return panelPixels;
    return particleCount >= 100'000 ? panelPixels / 2 : panelPixels / 4;
}

}  // namespace

DensityCamera::DensityCamera(const Snapshot& first) : bins_(binsFor(first.size())) {
    const std::vector<Vec3d> sample = positionsAt(first, sampleIndices(first.size(), 20'000));
    centre_ = middleOf(sample, first.box);

    std::vector<double> reach(sample.size());
    std::ranges::transform(sample, reach.begin(), [&](const Vec3d& position) {
        const Vec3d d = separation(position, centre_, first.box);
        return std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    });
    // A halo with a long tail is framed by its inner half.
    width_ = zoomOut * 2 * std::min(quantile(reach, 0.9), 3 * quantile(reach, 0.5));
    if (first.box && (width_ >= *first.box || sample.size() == 1)) {
        width_ = *first.box;
        centre_ = Vec3d{1, 1, 1} * (width_ / 2);
    }
    if (width_ == 0) width_ = 1;

    // The scale is set by the face-on view, with room above it for what collapses later.
    std::vector<double> masses = project(first);
    masses.resize(masses.size() / 2);
    std::erase(masses, 0.0);
    if (masses.empty()) return;
    const auto [lightest, heaviest] = std::ranges::minmax(masses);
    brightest_ = 4 * heaviest;
    faintest_ = std::max(lightest / 2, brightest_ / largestContrast);
}

DensityCamera::DensityCamera(const Settings& settings, std::size_t particleCount)
    : centre_{settings[0], settings[1], settings[2]},
      width_(settings[3]),
      bins_(binsFor(particleCount)),
      faintest_(settings[4]),
      brightest_(settings[5]) {}

DensityCamera::Settings DensityCamera::settings() const {
    return {centre_.x, centre_.y, centre_.z, width_, faintest_, brightest_};
}

std::vector<double> DensityCamera::project(const Snapshot& snapshot) const {
    const std::size_t bins = bins_;
    std::vector<double> masses(2 * bins * bins);
    const auto inside = [&](double place) { return place >= 0 && place < bins_; };
    const Vec3d half = Vec3d{1, 1, 1} * (width_ / 2);
    const double binsPerLength = bins_ / width_;
    std::visit(
        [&](const auto& particles) {
            for (std::size_t i = 0; i < particles.size(); ++i) {
                const Vec3d position = particles.position[i].template as<double>();
                const Vec3d place =
                    (separation(position, centre_, snapshot.box) + half) * binsPerLength;
                if (!inside(place.x)) continue;
                const auto bin = [](double u) {
                    return static_cast<std::size_t>(static_cast<int>(u));
                };
                const double mass = particles.mass[i];
                if (inside(place.y)) masses[bin(place.y) * bins + bin(place.x)] += mass;
                if (inside(place.z)) masses[(bins + bin(place.z)) * bins + bin(place.x)] += mass;
            }
        },
        snapshot.particles);
    return masses;
}

Picture DensityCamera::draw(const Snapshot& snapshot) const {
    const std::vector<double> masses = project(snapshot);
    std::vector<std::uint8_t> levels(masses.size());
    const double levelsPerLog = 255 / std::log(brightest_ / faintest_);
    std::ranges::transform(masses, levels.begin(), [&](double mass) -> std::uint8_t {
        if (mass <= faintest_) return 0;
        return static_cast<std::uint8_t>(
            std::min(levelsPerLog * std::log(mass / faintest_), 255.0));
    });

    constexpr int width = 2 * panelPixels + gapPixels;
    constexpr std::uint8_t gapLevel = 64;
    Picture picture{.width = width,
                    .height = panelPixels,
                    .pixels = std::vector(std::size_t{width} * panelPixels, gapLevel),
                    .palette = densityPalette()};
    const int pixelsPerBin = panelPixels / bins_;
    for (int panel = 0; panel < 2; ++panel) {
        for (int row = 0; row < panelPixels; ++row) {
            const int firstBin = (panel * bins_ + (panelPixels - 1 - row) / pixelsPerBin) * bins_;
            const int firstPixel = row * width + panel * (panelPixels + gapPixels);
            for (int column = 0; column < panelPixels; ++column) {
                picture.pixels[firstPixel + column] = levels[firstBin + column / pixelsPerBin];
            }
        }
    }
    return picture;
}

}  // namespace pmsim
