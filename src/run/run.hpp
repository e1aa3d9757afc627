// A simulation, new or resumed, with a folder and a console. Bad input throws InputError before
// anything is written. Both return the signal that stopped the run before its end, if one did.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/ranks.hpp"
#include "run/console.hpp"
#include "settings/setting_table.hpp"

namespace pmsim {

std::optional<int> runSimulation(const Settings& request, bool overwrite, const Ranks& ranks,
                                 Console& console);

std::optional<int> resumeSimulation(const std::filesystem::path& directory,
                                    std::span<const SettingText> changes, const Ranks& ranks,
                                    Console& console);

}  // namespace pmsim
