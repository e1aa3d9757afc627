#include "observe/density_camera.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/rotation.hpp"

namespace pmsim {
namespace {

std::uint8_t encodeSrgb(double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    const double encoded =
        linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

/// Converts from the perceptually uniform Oklab space (Ottosson 2020).
Rgb fromOklab(const Vec3d& lab) {
    const auto cubed = [&](const Vec3d& row) { return std::pow(dot(row, lab), 3); };
    const Vec3d cones{cubed({1, 0.3963377774, 0.2158037573}),
                      cubed({1, -0.1055613458, -0.0638541728}),
                      cubed({1, -0.0894841775, -1.2914855480})};
    return {encodeSrgb(dot(cones, {4.0767416621, -3.3077115913, 0.2309699292})),
            encodeSrgb(dot(cones, {-1.2684380046, 2.6097574011, -0.3413193965})),
            encodeSrgb(dot(cones, {-0.0041960863, -0.7034186147, 1.7076147010}))};
}

}  // namespace

Palette densityPalette() {
    Palette palette{};
    for (std::size_t level = 0; level < palette.size(); ++level) {
        const double t = static_cast<double>(level) / (palette.size() - 1);
        const double lightness = 0.08 + 0.9 * t;
        const double chroma = 0.03 + 0.14 * std::sin(std::numbers::pi * 0.95 * t);
        const double hue = (265 + 195 * t) * degree;
        palette[level] = fromOklab({lightness, chroma * std::cos(hue), chroma * std::sin(hue)});
    }
    return palette;
}

}  // namespace pmsim
