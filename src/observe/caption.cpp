#include "observe/caption.hpp"

#include <fmt/format.h>
#include <stb_easy_font.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace pmsim {
namespace {

constexpr std::uint8_t background = 0;
constexpr std::uint8_t ink = 250;

/// In the font's dots.
constexpr int margin = 4;
constexpr int lineHeight = 13;

/// Two lines below a picture. Places are in dots of a few pixels.
class Strip {
public:
    explicit Strip(Picture& picture)
        : picture_(picture), top_(picture.height), dot_(std::max(1, picture.height / 300)) {
        picture.height += dot_ * (2 * lineHeight + margin);
        picture.pixels.resize(std::size_t{1} * picture.width * picture.height, background);
    }

    [[nodiscard]] double right() const {
        return static_cast<double>(picture_.width) / dot_ - margin;
    }
    [[nodiscard]] double dotsIn(double pixels) const { return pixels / dot_; }

    void fill(double left, double top, double right, double bottom, std::uint8_t level) {
        const auto pixel = [&](double dots, int most) {
            return std::clamp(static_cast<int>(std::lround(dots * dot_)), 0, most);
        };
        for (int y = pixel(top, picture_.height - top_); y < pixel(bottom, picture_.height - top_);
             ++y) {
            const auto row = picture_.pixels.begin() + std::int64_t{top_ + y} * picture_.width;
            std::fill(row + pixel(left, picture_.width),
                      row + pixel(std::max(left, right), picture_.width), level);
        }
    }

    void write(double left, int line, std::string text) {
        struct Corner {
            float x, y, z;
            std::uint32_t colour;
        };
        using Stroke = std::array<Corner, 4>;
        std::vector<Stroke> strokes(16 * text.size());
        strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                           static_cast<int>(strokes.size() * sizeof(Stroke))));
        const double top = margin + line * lineHeight;
        for (const Stroke& stroke : strokes)
            fill(left + stroke[0].x, top + stroke[0].y, left + stroke[2].x, top + stroke[2].y, ink);
    }

    static int widthOf(std::string text) { return stb_easy_font_width(text.data()); }

private:
    Picture& picture_;
    int top_;
    int dot_;
};

struct NamedUnit {
    std::string name;
    double size = 1;  ///< In the snapshot's units.
};

/// The largest of `names`, which ascend, that `value` is no smaller than.
NamedUnit unitFor(double value, Dimension dimension, const Caption& caption,
                  std::initializer_list<const char*> names) {
    if (!caption.units || *caption.units == Units::nbody()) return {};
    NamedUnit best;
    for (const char* name : names) {
        const double size = unitInCgs(name, dimension).value_or(1) / caption.units->of(dimension);
        if (best.name.empty() || std::abs(value) >= size) best = {fmt::format(" {}", name), size};
    }
    return best;
}

std::string describeTime(const Caption& caption) {
    if (caption.cosmological) return fmt::format("z = {:.2f}", 1 / caption.time - 1);
    const NamedUnit unit = unitFor(caption.time != 0 ? caption.time : 1, Dimension::Time, caption,
                                   {"s", "day", "yr", "kyr", "Myr", "Gyr"});
    return fmt::format("t = {:#.4g}{}", caption.time / unit.size, unit.name);
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
double roundNumberUpTo(double limit) {
    const double power = std::pow(10, std::floor(std::log10(limit)));
    if (limit >= 5 * power) return 5 * power;
    return limit >= 2 * power ? 2 * power : power;
}

}  // namespace

Picture withCaption(Picture picture, const DensityCamera& camera, const Caption& caption) {
    const double pixelsPerLength = picture.height / camera.width();
    Strip strip(picture);
    strip.write(margin, 0, describeTime(caption));

    const NamedUnit length =
        unitFor(camera.width() / 4, Dimension::Length, caption, {"km", "AU", "pc", "kpc", "Mpc"});
    const double barLength = roundNumberUpTo(camera.width() / 4 / length.size);
    const double barStart = strip.right() - strip.dotsIn(barLength * length.size * pixelsPerLength);
    const std::string barLabel =
        fmt::format("{:g}{}{}", barLength, length.name, caption.cosmological ? "/h" : "");
    strip.fill(barStart, margin + 3, strip.right(), margin + 5, ink);
    strip.write(barStart - margin - Strip::widthOf(barLabel), 0, barLabel);

    const NamedUnit mass = unitFor(0, Dimension::Mass, caption, {"Msun"});
    const double density = square(length.size) / mass.size;
    const std::string unit = mass.name.empty()
                                 ? ""
                                 : fmt::format("{}{}/{}^2", caption.cosmological ? " h" : "",
                                               mass.name, length.name.substr(1));
    const std::string least = fmt::format("{:.2g}", camera.colourRange()[0] * density);
    const std::string most = fmt::format("{:.2g}{}", camera.colourRange()[1] * density, unit);
    const double first = 2 * margin + Strip::widthOf(least);
    const double last = strip.right() - margin - Strip::widthOf(most);
    strip.write(margin, 1, least);
    strip.write(last + margin, 1, most);
    for (int level = 0; level < 256; ++level) {
        strip.fill(std::lerp(first, last, level / 256.0), margin + lineHeight, last,
                   margin + lineHeight + 7, level);
    }
    return picture;
}

}  // namespace pmsim
