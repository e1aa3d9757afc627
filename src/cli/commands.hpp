// Each command's options, as parsed, and the function that carries it out.
#pragma once

#include <filesystem>
#include <string>

#include "run/console.hpp"
#include "settings/settings.hpp"

namespace pmsim::cli {

/// A file that a command writes; an empty path is none.
struct Target {
    std::filesystem::path path;
    bool overwrite = false;
};

void compare(const Settings& settings, const Target& csv, Console& console);

void check(Settings settings, const std::string& sampleSize, const Target& csv, Console& console);

struct IcOptions {
    std::string model;
    std::string count;
    std::string seed = "1";
};

void ic(const IcOptions& options, const Target& output, Console& console);

void convert(const Settings& settings, const Target& output, Console& console);

void info(const Settings& settings, Console& console);

void devices(Console& console);

}  // namespace pmsim::cli
