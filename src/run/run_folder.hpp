#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "io/file.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// The folder that a run writes to, locked against other runs for as long as this lives.
class RunFolder {
public:
    /// Takes `settings.output.directory`, or makes a new numbered folder if that is empty. A
    /// folder that holds a run is refused, unless `overwrite` lets us remove that run's files.
    RunFolder(const Settings& settings, bool overwrite);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path snapshot(int index) const;
    [[nodiscard]] std::filesystem::path sidecar(int index) const;
    [[nodiscard]] std::filesystem::path picture(int index) const;
    [[nodiscard]] std::filesystem::path runSidecar() const { return path_ / "run.xmf2"; }
    [[nodiscard]] std::filesystem::path diagnostics() const { return path_ / "diagnostics.csv"; }
    [[nodiscard]] std::filesystem::path timings() const { return path_ / "timings.csv"; }
    [[nodiscard]] std::filesystem::path config() const { return path_ / "config.yaml"; }

    void writeConfig(Settings resolved) const;

private:
    void lock();
    void clear(const std::filesystem::path& input, bool overwrite) const;
    [[nodiscard]] bool holdsOurConfig() const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, FileCloser> lock_;
};

}  // namespace pmsim
