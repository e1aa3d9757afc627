// Feeds text to the config reader. What it accepts must read back as it is written.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/error.hpp"
#include "settings/config_file.hpp"

namespace {

pmsim::Settings settingsFrom(const std::string& text) {
    pmsim::Settings settings = pmsim::Settings{};
    pmsim::applySettings(settings, pmsim::parseConfig(text, "/fuzz.yaml"));
    return settings;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    pmsim::Settings settings;
    try {
        settings = settingsFrom({data, data + size});
    } catch (const pmsim::InputError&) {
        return 0;
    }
    // YAML cannot hold a path that is not valid UTF-8.
    settings.input.clear();
    settings.output.directory.clear();
    const std::string written = pmsim::formatConfig(settings);
    if (pmsim::formatConfig(settingsFrom(written)) != written) std::abort();
    return 0;
}
