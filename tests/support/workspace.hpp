#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pmsim::test {

/// A scratch folder that is the working directory for as long as this lives.
class Workspace {
public:
    Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    Workspace(Workspace&&) = delete;
    Workspace& operator=(Workspace&&) = delete;
    ~Workspace();

private:
    std::filesystem::path previous_;
    std::filesystem::path path_;
};

struct Outcome {
    int status;
    std::string output;
    std::string errors;
};

/// Carries out a pmsim command line, whose arguments hold no spaces.
Outcome pmsim(const std::string& commandLine);

/// The same, but throws unless it succeeds. Returns what it printed.
std::string mustRun(const std::string& commandLine);

/// Makes config/ and initial_conditions/ appear in the working directory.
void linkExamples();

std::string contentsOf(const std::filesystem::path& path);

/// The names in a folder, sorted, without hidden ones.
std::vector<std::string> filesIn(const std::filesystem::path& folder);

/// The numbers under a heading of a CSV file.
std::vector<double> csvColumn(const std::filesystem::path& path, const std::string& heading);

// These read HDF5 through its own API, independently of pmsim's readers.
std::vector<double> hdf5Dataset(const std::filesystem::path& file, const std::string& dataset);
double hdf5Attribute(const std::filesystem::path& file, const std::string& object,
                     const std::string& name);

}  // namespace pmsim::test
