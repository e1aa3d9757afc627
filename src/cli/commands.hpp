// Each command's options, as parsed, and the function that carries it out.
#pragma once

#include <filesystem>
#include <string>

#include "run/console.hpp"
#include "settings/settings.hpp"

namespace pmsim::cli {

struct CompareOptions {
    std::filesystem::path csv;
    bool overwrite = false;
};

void compare(const Settings& settings, const CompareOptions& options, Console& console);

struct IcOptions {
    std::string model;
    std::string count;
    std::string seed = "1";
    std::filesystem::path output;
    bool overwrite = false;
};

void ic(const IcOptions& options, Console& console);

void devices(Console& console);

}  // namespace pmsim::cli
