#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/file.hpp"

namespace pmsim {

/// A CSV file whose rows start with a step. Each row can be read as soon as it is added.
class StepLog {
public:
    /// With `lastStepKept`, it goes on with the file that is there, as a spreadsheet or an editor
    /// may have saved it. Only rows that are plainly of later steps are dropped.
    StepLog(const std::filesystem::path& path, const std::string& heading,
            std::optional<std::int64_t> lastStepKept);

    /// `row` has commas and decimal points, and no line end.
    void add(std::string row);

private:
    /// Returns whether the rows that are kept are under `heading`.
    bool keepUpTo(std::int64_t lastStep, const std::filesystem::path& path,
                  const std::string& heading);

    char separator_ = ',';
    char decimalMark_ = '.';
    std::string lineEnd_ = "\n";
    std::optional<OutputFile> file_;
};

}  // namespace pmsim
