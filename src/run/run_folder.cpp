#include "run/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <regex>

#include "core/error.hpp"
#include "settings/config_file.hpp"

namespace pmsim {
namespace {

namespace fs = std::filesystem;

/// Marks a folder as a run's, and so its files as ours to overwrite.
constexpr std::string_view configHeading = "# The settings of this run, as pmsim resolved them.";

constexpr std::string_view lockName = ".pmsim-lock";

bool isRunFile(const fs::path& file) {
    static const std::regex names(
        R"(((snapshot|grid)_\d{4,9}\.(hdf5|xmf2)|(density|frame)_\d{4,}\.png|run\.xmf2|)"
        R"((diagnostics|timings|power)\.csv|config\.yaml)(\.partial)*)");
    return std::regex_match(file.filename().string(), names);
}

/// exp128.a.bin gives exp128-001, or the first such name that is free.
fs::path makeNumberedFolder(const fs::path& input) {
    fs::path stem = input.stem();
    if (stem.extension() == ".a") stem = stem.stem();
    for (int number = 1;; ++number) {
        fs::path folder = fmt::format("{}-{:03}", stem.string(), number);
        if (!fs::exists(folder) && fs::create_directory(folder)) return folder;
    }
}

}  // namespace

RunFolder RunFolder::create(const Settings& settings, const FilesRead& inputs, bool overwrite,
                            const Ranks& ranks) {
    RunFolder folder(settings.output.directory);
    if (!ranks.isRoot()) return folder;
    try {
        if (folder.path_.empty()) folder.path_ = makeNumberedFolder(settings.source());
        fs::create_directories(folder.path_);
    } catch (const fs::filesystem_error& error) {
        throw InputError("{}: cannot be the output folder: {}. Give another with -o.",
                         error.path1().string(), error.code().message());
    }
    folder.lock();
    folder.checkMayBeCleared(inputs, overwrite);
    // The config stays until it is replaced, so that the folder is a run's at every moment.
    for (const fs::path& file : folder.runFiles())
        if (file != folder.config()) fs::remove(file);
    return folder;
}

void RunFolder::checkAvailable(const Settings& settings, const FilesRead& inputs, bool overwrite) {
    RunFolder folder(settings.output.directory);
    std::error_code ignored;
    if (!fs::is_directory(folder.path_, ignored)) return;
    if (fs::exists(folder.path_ / lockName, ignored)) folder.lock();
    folder.checkMayBeCleared(inputs, overwrite);
}

RunFolder RunFolder::reopen(const fs::path& path, const Ranks& ranks) {
    RunFolder folder(path);
    if (!folder.holdsOurConfig())
        folder.refuse("is not the folder of a pmsim run: it has no config.yaml of ours.");
    if (ranks.isRoot()) folder.lock();
    return folder;
}

fs::path RunFolder::snapshot(int index) const {
    return path_ / fmt::format("snapshot_{:04}.hdf5", index);
}

fs::path RunFolder::sidecar(int index) const {
    return snapshot(index).replace_extension(".xmf2");
}

fs::path RunFolder::picture(int index) const {
    return path_ / fmt::format("density_{:04}.png", index);
}

fs::path RunFolder::grid(int index) const {
    return path_ / fmt::format("grid_{:04}.hdf5", index);
}

fs::path RunFolder::frame(std::int64_t index) const {
    return path_ / fmt::format("frame_{:05}.png", index);
}

std::vector<fs::path> RunFolder::snapshotsIn(const fs::path& path) {
    const RunFolder folder(path);
    std::vector<fs::path> snapshots;
    for (const int index : folder.snapshotIndices()) snapshots.push_back(folder.snapshot(index));
    return snapshots;
}

std::vector<int> RunFolder::snapshotIndices() const {
    std::vector<int> indices;
    for (const fs::path& file : runFiles()) {
        const std::string stem = file.stem();
        if (file.extension() == ".hdf5" && stem.starts_with("snapshot"))
            indices.push_back(std::stoi(stem.substr(stem.find('_') + 1)));
    }
    std::ranges::sort(indices);
    return indices;
}

void RunFolder::removeSnapshot(int index) const {
    for (const fs::path& file : {picture(index), sidecar(index), snapshot(index)}) fs::remove(file);
}

void RunFolder::setAsideFrom(int firstIndex) const {
    if (!isWritable()) return;
    for (const fs::path& file : runFiles())
        if (file.extension() == StagedFile::suffix) fs::remove(file);
    for (const int index : snapshotIndices()) {
        if (index < firstIndex) continue;
        fs::rename(snapshot(index), unusedName(snapshot(index), damagedSuffix));
        removeSnapshot(index);
    }
}

void RunFolder::checkInputIsUnchanged(const fs::path& input) const {
    if (!fs::is_regular_file(input) || fs::last_write_time(input) <= fs::last_write_time(config()))
        return;
    refuse(fmt::format(
        "has no snapshot to go on from, and {} has changed since it began. Start a new run.",
        input.string()));
}

void RunFolder::writeConfig(Settings resolved) const {
    if (!isWritable()) return;
    resolved.output.directory = ".";
    writeFile(config(), fmt::format("{}\n# To repeat it: pmsim -c config.yaml -o NEW_FOLDER\n{}",
                                    configHeading, formatConfig(resolved)));
}

void RunFolder::lock() {
    lock_.reset(std::fopen((path_ / lockName).c_str(), "ae"));
    if (!lock_) {
        throw InputError("{}: cannot be written to: {}. Give another folder with -o.",
                         path_.string(), std::generic_category().message(errno));
    }
    if (!tryToLock(lock_, Lock::Exclusive)) {
        throw InputError(
            "{}: another run is writing there. Wait for it, or give another folder with -o.",
            path_.string());
    }
}

std::vector<fs::path> RunFolder::runFiles() const {
    std::vector<fs::path> files;
    std::ranges::copy_if(fs::directory_iterator(path_), std::back_inserter(files), isRunFile);
    return files;
}

void RunFolder::checkMayBeCleared(const FilesRead& inputs, bool overwrite) const {
    const std::vector<fs::path> files = runFiles();
    // A partial file is what a killed run leaves, and holds nothing worth keeping.
    const auto whole = std::ranges::find_if(
        files, [](const fs::path& file) { return file.extension() != StagedFile::suffix; });

    if (whole != files.end() && !holdsOurConfig()) {
        refuse(fmt::format("holds a {} that no pmsim run there wrote. Give another folder with -o.",
                           whole->filename().string()));
    }
    if (whole != files.end() && !overwrite) {
        refuse(
            "holds a run already. Give another folder with -o, --resume it, or pass --overwrite.");
    }
    for (const fs::path& file : files) {
        if (!inputs.contains(file)) continue;
        refuse(fmt::format(
            "holds the input {}, which this run would remove. Give another folder with -o.",
            file.filename().string()));
    }
}

void RunFolder::refuse(std::string_view reason) const {
    throw InputError("{}: {}", path_.string(), reason);
}

bool RunFolder::holdsOurConfig() const {
    std::string firstLine;
    std::getline(std::ifstream(config()), firstLine);
    return firstLine.find(configHeading) != std::string::npos;  // An editor may add a BOM or a CR.
}

}  // namespace pmsim
