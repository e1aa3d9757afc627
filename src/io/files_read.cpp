#include "io/files_read.hpp"

#include <sys/stat.h>

#include "core/error.hpp"

namespace pmsim {

void FilesRead::add(const std::filesystem::path& path) {
    if (struct stat file{}; stat(path.c_str(), &file) == 0)
        files_.emplace(file.st_dev, file.st_ino);
}

bool FilesRead::contains(const std::filesystem::path& path) const {
    struct stat file{};
    return stat(path.c_str(), &file) == 0 && files_.contains({file.st_dev, file.st_ino});
}

void FilesRead::protectFrom(const std::filesystem::path& output) const {
    if (!contains(output)) return;
    throw InputError(
        "{}: is an input of this command, and would be lost. Choose another name for the output.",
        output.string());
}

}  // namespace pmsim
