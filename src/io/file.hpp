#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/interface.hpp"

namespace pmsim {

struct FileCloser {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

using OpenFile = std::unique_ptr<std::FILE, FileCloser>;

enum class Lock : std::uint8_t { Shared, Exclusive };

/// Locks a file until it is closed. False only if another holder is in the way: a file system
/// without locks is no reason not to work.
bool tryToLock(const OpenFile& file, Lock lock);

/// `path` with `suffix` after it, repeated until no file has that name.
std::filesystem::path unusedName(std::filesystem::path path, std::string_view suffix);

/// A file that the user named. Every fault in reading it is an InputError that names it.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }

    template <class T>
    void read(std::uint64_t offset, std::span<T> values) const {
        readBytes(offset, std::as_writable_bytes(values));
    }

    template <class T>
    [[nodiscard]] T read(std::uint64_t offset) const {
        T value{};
        read(offset, std::span(&value, 1));
        return value;
    }

    /// The first `count` bytes, or all of a shorter file.
    [[nodiscard]] std::string head(std::uint64_t count) const;

    /// Throws an InputError with the file's name before `problem`.
    [[noreturn]] void reject(std::string_view problem) const;

    template <class First, class... Rest>
    [[noreturn]] void reject(fmt::format_string<First, Rest...> problem, First&& first,
                             Rest&&... rest) const {
        reject(fmt::format(problem, std::forward<First>(first), std::forward<Rest>(rest)...));
    }

private:
    void readBytes(std::uint64_t offset, std::span<std::byte> bytes) const;

    std::filesystem::path path_;
    OpenFile file_;
    std::uint64_t size_ = 0;
};

/// A file that we write. Every fault is a std::system_error that names it.
class OutputFile {
public:
    enum class Mode : std::uint8_t { Replace, Append };

    explicit OutputFile(std::filesystem::path path, Mode mode = Mode::Replace);

    template <class T>
    void write(std::span<T> values) {
        writeBytes(std::as_bytes(values));
    }
    void write(std::string_view text) { write(std::span(text)); }

    /// Hands what was written to the system. Without it, a fault in the last writes goes unseen.
    void flush();

private:
    void writeBytes(std::span<const std::byte> bytes);

    std::filesystem::path path_;
    OpenFile file_;
};

/// Gives a file its name only once it is whole and on the disk. Write to `path()`, close the
/// file, and `commit()`. A file that is not committed is removed.
class StagedFile : Immovable {
public:
    static constexpr std::string_view suffix = ".partial";

    explicit StagedFile(std::filesystem::path finalPath);
    ~StagedFile();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    void commit();

private:
    std::filesystem::path finalPath_;
    std::filesystem::path path_;
};

/// Throws an InputError if `path` has no folder to go in, or exists and may not be overwritten.
void checkNewFile(const std::filesystem::path& path, bool overwrite);

/// Writes a whole file, staged.
void writeFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace pmsim
