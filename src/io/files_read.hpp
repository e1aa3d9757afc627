#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>

namespace pmsim {

/// The files that a command reads, and so must not write over. A file is known by its device and
/// inode, whatever name or link leads to it.
class FilesRead {
public:
    /// A path that leads to no file is passed over.
    void add(const std::filesystem::path& path);
    void add(const FilesRead& others) { files_.insert(others.files_.begin(), others.files_.end()); }

    [[nodiscard]] bool contains(const std::filesystem::path& path) const;

    /// Throws an InputError if `output` is one of them.
    void protectFrom(const std::filesystem::path& output) const;

private:
    std::set<std::pair<std::uint64_t, std::uint64_t>> files_;
};

}  // namespace pmsim
