#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/ranks.hpp"
#include "io/file.hpp"
#include "io/files_read.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The folder that a run writes to, locked against other runs for as long as this lives. Only
/// the root changes anything in it.
class RunFolder {
public:
    static constexpr std::string_view damagedSuffix = ".damaged";

    /// Takes `settings.output.directory`, or makes a new numbered folder if that is empty. A
    /// folder that holds a run is refused, unless `overwrite` lets us remove that run's files.
    static RunFolder create(const Settings& settings, const FilesRead& inputs, bool overwrite,
                            const Ranks& ranks);

    /// Throws what `create` would for a folder that exists, but changes nothing.
    static void checkAvailable(const Settings& settings, const FilesRead& inputs, bool overwrite);

    /// Takes a folder that holds a run, and changes nothing in it.
    static RunFolder reopen(const std::filesystem::path& path, const Ranks& ranks);

    /// In order. It takes no lock, so the run may still be going.
    static std::vector<std::filesystem::path> snapshotsIn(const std::filesystem::path& path);

    [[nodiscard]] bool isWritable() const { return lock_ != nullptr; }
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path snapshot(int index) const;
    [[nodiscard]] std::filesystem::path sidecar(int index) const;
    [[nodiscard]] std::filesystem::path picture(int index) const;
    [[nodiscard]] std::filesystem::path grid(int index) const;
    [[nodiscard]] std::filesystem::path frame(std::int64_t index) const;
    [[nodiscard]] std::filesystem::path runSidecar() const { return path_ / "run.xmf2"; }
    [[nodiscard]] std::filesystem::path config() const { return path_ / "config.yaml"; }

    /// In ascending order.
    [[nodiscard]] std::vector<int> snapshotIndices() const;

    /// With its sidecar and its picture.
    void removeSnapshot(int index) const;

    /// Removes partial files, and renames the snapshots from `firstIndex` on, which are damaged.
    void setAsideFrom(int firstIndex) const;

    /// Starting again from another input would replace this run with that one.
    void checkInputIsUnchanged(const std::filesystem::path& input) const;

    void writeConfig(Settings resolved) const;

private:
    explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

    void lock();
    [[nodiscard]] std::vector<std::filesystem::path> runFiles() const;
    void checkMayBeCleared(const FilesRead& inputs, bool overwrite) const;
    [[nodiscard]] bool holdsOurConfig() const;
    [[noreturn]] void refuse(std::string_view reason) const;

    std::filesystem::path path_;
    OpenFile lock_;
};

}  // namespace pmsim
