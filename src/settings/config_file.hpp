// Settings as YAML: sections of keys, whose values are words, numbers or flat lists, but for
// the list of external potentials.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "settings/setting_table.hpp"

namespace pmsim {

/// Messages name the text as `source`, and relative paths start from the folder it lies in.
std::vector<SettingText> parseConfig(const std::string& text, const std::filesystem::path& source);

std::vector<SettingText> readConfig(const std::filesystem::path& path);

/// Whether a YAML file is a config with a `model`, and so not itself a model.
bool namesAModel(const std::filesystem::path& path);

/// Every setting, in a form that reads back exactly.
std::string formatConfig(const Settings& settings);

}  // namespace pmsim
