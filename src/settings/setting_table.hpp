#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "settings/settings.hpp"

namespace pmsim {

/// The one declaration of a setting, from which the flags, the YAML keys, the help and the
/// resolved config all come.
struct Setting {
    enum class Kind : std::uint8_t {
        Word,        ///< A name or a number, or a list of them with commas between.
        Path,        ///< In a config, relative to that config.
        Switch,      ///< Its flag takes no value.
        Potentials,  ///< A list of sections.
    };

    std::string_view key;
    std::string_view flags;  ///< As CLI11 takes them; may be empty.
    std::string_view help;
    Kind kind = Kind::Word;
    std::string expects{};
    std::string defaultValue{};

    /// Parses `text` into the settings. An error names the setting as `subject`.
    std::function<void(Settings&, std::string_view text, std::string_view subject)> assign{};
    std::function<std::string(const Settings&)> format{};
};

std::span<const Setting> settingTable();

/// One value as the user wrote it.
struct SettingText {
    std::string key;
    std::string value;
    std::string origin;  ///< Such as "run.yaml, line 3" or "--mesh".
};

/// Throws an InputError that names the nearest valid key if there is no such setting.
const Setting& findSetting(std::string_view key, std::string_view origin);

/// Overrides `settings` with the values from one source, a config or the command line.
void applySettings(Settings& settings, std::span<const SettingText> source);

}  // namespace pmsim
