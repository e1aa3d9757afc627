// Settings as YAML: sections of keys, whose values are words, numbers or flat lists.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "settings/setting_table.hpp"

namespace pmsim {

inline constexpr std::size_t maxConfigBytes = 1 << 20;

/// Messages name the text as `source`, and relative paths start from the folder it lies in.
std::vector<SettingText> parseConfig(const std::string& text, const std::filesystem::path& source);

std::vector<SettingText> readConfig(const std::filesystem::path& path);

/// Every setting, in a form that reads back exactly.
std::string formatConfig(const Settings& settings);

}  // namespace pmsim
