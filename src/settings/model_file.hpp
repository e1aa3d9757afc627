#pragma once

#include <filesystem>

#include "models/recipe.hpp"

namespace pmsim {

/// Reads and checks a model file, which docs/initial-conditions.md describes. Throws InputError.
Recipe readRecipe(const std::filesystem::path& path);

}  // namespace pmsim
