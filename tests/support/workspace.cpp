#include "tests/support/workspace.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "cli/command_line.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"

namespace pmsim::test {

namespace fs = std::filesystem;

Workspace::Workspace() : previous_(fs::current_path()) {
    std::string pattern = fs::temp_directory_path() / "pmsim-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
    fs::current_path(path_);
}

/// PMSIM_KEEP_FILES names a folder that collects the small files, as seeds for fuzzing.
Workspace::~Workspace() {
    std::error_code ignored;
    if (const char* keep = std::getenv("PMSIM_KEEP_FILES")) {
        for (const auto& entry : fs::directory_iterator(path_, ignored)) {
            const std::string name = path_.filename().string() + entry.path().filename().string();
            if (entry.file_size(ignored) < 4096) fs::copy(entry, fs::path(keep) / name, ignored);
        }
    }
    fs::current_path(previous_, ignored);
    fs::remove_all(path_, ignored);
}

Outcome pmsim(const std::string& commandLine) {
    const auto words = splitAtAny(commandLine, " ");
    std::ostringstream output;
    std::ostringstream errors;
    Console console(output, false);
    const int threads = omp_get_max_threads();
    const int status = cli::execute({words.begin(), words.end()}, console, errors);
    omp_set_num_threads(threads);
    return {.status = status, .output = output.str(), .errors = errors.str()};
}

std::string mustRun(const std::string& commandLine) {
    const Outcome outcome = pmsim(commandLine);
    if (outcome.status != 0) throw std::runtime_error(commandLine + " failed: " + outcome.errors);
    return outcome.output;
}

void linkExamples() {
    for (const char* folder : {"config", "initial_conditions"}) {
        fs::create_directory_symlink(fs::path(PMSIM_SOURCE_DIR) / folder, folder);
    }
}

std::string contentsOf(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    return (std::ostringstream() << file.rdbuf()).str();
}

std::vector<std::string> filesIn(const fs::path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.')) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::vector<double> csvColumn(const fs::path& path, const std::string& heading) {
    std::vector<std::vector<std::string>> rows;
    std::istringstream text(contentsOf(path));
    for (std::string line; std::getline(text, line);) {
        std::istringstream cells(line + ",");
        auto& row = rows.emplace_back();
        for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
    }
    const auto column = std::ranges::find(rows.at(0), heading) - rows.at(0).begin();
    std::vector<double> values;
    for (std::size_t row = 1; row < rows.size(); ++row) {
        values.push_back(std::strtod(rows[row].at(column).c_str(), nullptr));
    }
    return values;
}

std::vector<double> hdf5Dataset(const fs::path& file, const std::string& dataset) {
    const hdf5::Handle root(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), file);
    const hdf5::Handle data(H5Dopen2(root.id(), dataset.c_str(), H5P_DEFAULT), dataset);
    const hdf5::Handle space(H5Dget_space(data.id()), dataset);
    std::vector<double> values(H5Sget_simple_extent_npoints(space.id()));
    hdf5::check(H5Dread(data.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
                dataset);
    return values;
}

double hdf5Attribute(const fs::path& file, const std::string& object, const std::string& name) {
    const hdf5::Handle root(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), file);
    const hdf5::Handle owner(H5Oopen(root.id(), object.c_str(), H5P_DEFAULT), object);
    const hdf5::Handle attribute(H5Aopen(owner.id(), name.c_str(), H5P_DEFAULT), name);
    double value = 0;
    hdf5::check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, &value), name);
    return value;
}

}  // namespace pmsim::test
