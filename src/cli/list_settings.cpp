#include <fmt/format.h>

#include <regex>

#include "cli/commands.hpp"

namespace pmsim::cli {

void listSettings(Console& console) {
    const auto code = [](std::string_view text) {
        const std::string list = std::regex_replace(std::string(text), std::regex(","), "`, `");
        return text.empty() ? "" : fmt::format("`{}`", list);
    };
    console.print("| Key | Flag | Default | Takes | Meaning |\n| --- | --- | --- | --- | --- |");
    for (const Setting& setting : settingTable()) {
        console.print("| {} | {} | {} | {} | {} |", code(setting.key), code(setting.flags),
                      code(setting.defaultValue), setting.expects, setting.help);
    }
}

}  // namespace pmsim::cli
