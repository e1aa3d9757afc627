#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "settings/config_file.hpp"

namespace pmsim::cli {

/// CLI11 would split a path at its spaces, and take an empty one, as from an unset variable.
inline CLI::Option* addPath(CLI::App& command, const std::string& name, std::filesystem::path& path,
                            const std::string& help) {
    const auto store = [&path, name](const std::string& text) {
        if (text.empty()) throw InputError("{} is empty. Give it a path.", name);
        path = text;
    };
    return command.add_option_function<std::string>(name, store, help)->type_name("PATH");
}

/// Gives a command flags for settings. It must stay where it is while the command is parsed.
class SettingFlags {
public:
    /// Adds the flags of the settings whose keys start with any of `prefixes`.
    void add(CLI::App& command, std::initializer_list<std::string_view> prefixes) {
        for (const Setting& setting : settingTable()) {
            const auto matches = [&](std::string_view prefix) {
                return setting.key.starts_with(prefix);
            };
            if (!setting.flags.empty() && std::ranges::any_of(prefixes, matches))
                addFlag(command, setting);
        }
    }

    void addConfigAndSet(CLI::App& command) {
        addPath(command, "-c,--config", config_, "A YAML file of settings, which flags override");
        addSet(command);
    }

    void addSet(CLI::App& command) {
        command.add_option("--set", assignments_, "Sets any key, as in --set output.times=1,2.5")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
    }

    /// Lets the argument `name` set `key`.
    void addArgument(CLI::App& command, const std::string& name, const std::string& key,
                     const std::string& help) {
        command.add_option_function<std::string>(name, storeAs(key, "the " + name), help)
            ->type_name("PATH")
            ->required();
    }

    /// What the flags and --set gave.
    [[nodiscard]] std::vector<SettingText> typed() const {
        std::vector<SettingText> texts = flags_;
        for (const std::string& assignment : assignments_) {
            const std::size_t equals = assignment.find('=');
            refuseIf(equals == std::string::npos, "--set takes KEY=VALUE, not \"{}\".", assignment);
            texts.push_back({assignment.substr(0, equals), assignment.substr(equals + 1), "--set"});
        }
        return texts;
    }

    [[nodiscard]] Settings settings() const {
        Settings settings;
        settings.configFile = config_;
        if (!config_.empty()) applySettings(settings, readConfig(config_));
        applySettings(settings, typed());
        return settings;
    }

private:
    std::function<void(const std::string&)> storeAs(const std::string& key,
                                                    const std::string& origin) {
        return [this, key, origin](const std::string& value) {
            flags_.push_back({key, value, origin});
        };
    }

    void addFlag(CLI::App& command, const Setting& setting) {
        const std::string flags(setting.flags);
        std::string origin = flags;
        std::ranges::replace(origin, ',', '/');
        const auto store = storeAs(std::string(setting.key), origin);
        const std::string help(setting.help);
        if (setting.kind == Setting::Kind::Switch) {
            command.add_flag_callback(flags, [store] { store("true"); }, help);
        } else if (setting.kind == Setting::Kind::Path) {
            command.add_option_function<std::string>(flags, store, help)->type_name("PATH");
        } else {
            const std::string details = fmt::format("{}\nTakes: {}.\nDefault: {}.", help,
                                                    setting.expects, setting.defaultValue);
            command.add_option_function<std::string>(flags, store, details)->type_name("VALUE");
        }
    }

    std::filesystem::path config_;
    std::vector<SettingText> flags_;
    std::vector<std::string> assignments_;
};

}  // namespace pmsim::cli
