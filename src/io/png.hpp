#pragma once

#include <filesystem>

#include "core/picture.hpp"

namespace pmsim {

void writePng(const std::filesystem::path& path, const Picture& picture);

}  // namespace pmsim
