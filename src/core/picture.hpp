#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace pmsim {

using Rgb = std::array<std::uint8_t, 3>;
using Palette = std::array<Rgb, 256>;

/// An image of palette indices, row by row from the top.
struct Picture {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> pixels;
    Palette palette{};
};

}  // namespace pmsim
