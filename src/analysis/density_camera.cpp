#include "analysis/density_camera.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>

#include "analysis/palette.hpp"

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

/// The way from `centre` to the nearest periodic image of `position`, both being inside the box.
Vec3d separation(const Vec3d& position, const Vec3d& centre, const std::optional<double>& box) {
    Vec3d d = position - centre;
    if (!box) return d;
    for (int axis = 0; axis < 3; ++axis) {
        d[axis] += d[axis] < -*box / 2 ? *box : 0;
        d[axis] -= d[axis] >= *box / 2 ? *box : 0;
    }
    return d;
}

std::vector<Vec3d> samplePositions(const Snapshot& snapshot) {
    const std::size_t stride = snapshot.size() / 20'000 | 1;
    std::vector<Vec3d> sample;
    std::visit(
        [&](const auto& particles) {
            for (std::size_t i = 0; i < particles.size(); i += stride) {
                sample.push_back(particles.position[i].template as<double>());
            }
        },
        snapshot.particles);
    return sample;
}

double quantile(std::vector<double> values, double fraction) {
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
    std::ranges::nth_element(values, place);
    return *place;
}

/// In a periodic box, the mean on a circle, which finds a clump that straddles a face.
double middleAlong(int axis, const std::vector<Vec3d>& sample, const std::optional<double>& box) {
    if (!box) {
        std::vector<double> values(sample.size());
        std::ranges::transform(sample, values.begin(), [&](const Vec3d& p) { return p[axis]; });
        return (quantile(values, 0.1) + quantile(values, 0.9)) / 2;
    }
    const double radiansPerLength = 2 * std::numbers::pi / *box;
    std::complex<double> sum;
    for (const Vec3d& p : sample) sum += std::polar(1.0, p[axis] * radiansPerLength);
    return *box / 2 + std::arg(-sum) / radiansPerLength;
}

}  // namespace

DensityCamera::DensityCamera(const Snapshot& first) : bins_(binsFor(first.size())) {
    const std::vector<Vec3d> sample = samplePositions(first);
    for (int axis = 0; axis < 3; ++axis) centre_[axis] = middleAlong(axis, sample, first.box);

    std::vector<double> reach(sample.size());
    std::ranges::transform(sample, reach.begin(), [&](const Vec3d& position) {
        const Vec3d d = separation(position, centre_, first.box);
        return std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    });
    width_ = zoomOut * 2 * quantile(reach, 0.9);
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
