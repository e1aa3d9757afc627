#include "io/file.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace pmsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const fs::path& path) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

}  // namespace

bool tryToLock(const OpenFile& file, Lock lock) {
    return flock(fileno(file.get()), (lock == Lock::Shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK;
}

fs::path unusedName(fs::path path, std::string_view suffix) {
    std::error_code ignored;
    path += suffix;
    while (fs::exists(fs::symlink_status(path, ignored))) path += suffix;
    return path;
}

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    size_ = fs::file_size(path_, error);
    if (error) reject(fmt::format("cannot be read: {}. Check the path.", error.message()));
    file_.reset(std::fopen(path_.c_str(), "rbe"));
    if (!file_) reject(fmt::format("cannot be read: {}.", lastSystemError()));
}

std::string InputFile::head(std::uint64_t count) const {
    std::string bytes(std::min(count, size_), '\0');
    read(0, std::span(bytes));
    return bytes;
}

void InputFile::reject(std::string_view problem) const {
    throw InputError("{}: {}", path_.string(), problem);
}

void InputFile::readBytes(std::uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count =
            pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0) reject(fmt::format("cannot be read: {}.", lastSystemError()));
        if (count == 0) {
            reject(
                fmt::format("ends early, at byte {}. It may be cut short; copy it again.", size_));
        }
        bytes = bytes.subspan(count);
        offset += count;
    }
}

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), mode == Mode::Append ? "abe" : "wbe")) {
    if (!file_) failToWrite(path_);
}

void OutputFile::writeBytes(std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) failToWrite(path_);
}

void OutputFile::flush() {
    if (std::fflush(file_.get()) != 0) failToWrite(path_);
}

StagedFile::StagedFile(fs::path finalPath)
    : finalPath_(std::move(finalPath)), path_(unusedName(finalPath_, suffix)) {}

StagedFile::~StagedFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
}

void StagedFile::commit() {
    const OpenFile file(std::fopen(path_.c_str(), "r+e"));
    if (!file || fsync(fileno(file.get())) != 0) failToWrite(finalPath_);
    fs::rename(path_, finalPath_);
    // The new name is safe once its folder is synced, which not every file system can do.
    const OpenFile folder(std::fopen(fs::absolute(finalPath_).parent_path().c_str(), "re"));
    if (folder) static_cast<void>(fsync(fileno(folder.get())));
}

void checkNewFile(const fs::path& path, bool overwrite) {
    const auto refuse = [&](std::string_view problem) {
        throw InputError("{}: {}", path.string(), problem);
    };
    if (!fs::is_directory(fs::absolute(path).parent_path()))
        refuse("its folder does not exist. Make it first.");
    if (!fs::exists(path)) return;
    if (!fs::is_regular_file(path)) refuse("is not a regular file. Choose another name.");
    if (!overwrite) refuse("exists. Choose another name, or pass --overwrite.");
}

void writeFile(const fs::path& path, std::string_view contents) {
    StagedFile staged(path);
    {
        OutputFile file(staged.path());
        file.write(contents);
        file.flush();
    }
    staged.commit();
}

}  // namespace pmsim
