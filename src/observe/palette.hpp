#pragma once

#include "core/picture.hpp"

namespace pmsim {

/// From black through violet and orange to pale yellow, in equal steps of perceived lightness.
Palette densityPalette();

}  // namespace pmsim
