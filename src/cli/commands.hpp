// Each command's options, as parsed, and the function that carries it out.
#pragma once

#include <filesystem>
#include <string>

#include "particles/snapshot.hpp"
#include "run/console.hpp"
#include "settings/setting_table.hpp"

namespace pmsim::cli {

/// A file that a command writes; an empty path is none.
struct Target {
    std::filesystem::path path;
    bool overwrite = false;
};

void compare(Settings settings, const Target& csv, Console& console);

void check(Settings settings, const std::string& sampleSize, const Target& csv, Console& console);

/// How `ic` and `convert` write particles. An empty text is an option that was not given.
struct OutputOptions {
    std::string units;
    std::string precision;
};

void ic(std::vector<SettingText> typed, const Target& target, const OutputOptions& options,
        const Ranks& ranks, Console& console);

/// An empty text is an option that was not given.
struct SnapshotOptions {
    std::vector<std::string> arguments;  ///< Snapshots, or folders of runs.
    std::string types;
    std::string centre;

    [[nodiscard]] std::vector<std::filesystem::path> snapshots() const;

    /// A bit for each type. Refuses types that the snapshot at `path` lacks.
    [[nodiscard]] std::optional<unsigned> typesIn(const Snapshot& snapshot,
                                                  const std::filesystem::path& path) const;
    [[nodiscard]] std::optional<Vec3d> centreIn(const Snapshot& snapshot) const;
};

struct AnalyzeOptions {
    SnapshotOptions common;
    bool structure = false;
    bool profiles = false;
    bool power = false;
    std::string bins = "30";
    std::string range;
};

void analyze(const Settings& settings, const AnalyzeOptions& options, const Target& csv,
             Console& console);

struct RenderOptions {
    SnapshotOptions common;
    std::string axes;
    std::string size = "600";
    std::string width;
    std::string depth;
    std::string range;
};

void render(const Settings& settings, const RenderOptions& options, const Target& output,
            Console& console);

void convert(const Settings& settings, const Target& target, const OutputOptions& options,
             Console& console);

void info(const Settings& settings, Console& console);

void devices(Console& console);

/// As a Markdown table.
void listSettings(Console& console);

/// The version, the commit, and what was built in.
std::string_view version();

}  // namespace pmsim::cli
