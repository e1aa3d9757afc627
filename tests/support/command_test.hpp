#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/on_each_device.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {

/// Runs commands in a scratch folder, on each device.
class CommandsOnEachDevice : public OnEachDevice {
protected:
    static std::string on(const std::string& commandLine) {
        return commandLine + " --device " + GetParam();
    }
    static std::string run(const std::string& commandLine) { return mustRun(on(commandLine)); }

private:
    Workspace workspace_;
};

/// Expects exit status 2, one message with all the `phrases`, and no new file.
inline void expectRefusal(const std::string& commandLine, const std::vector<std::string>& phrases) {
    SCOPED_TRACE(commandLine);
    const auto before = filesIn(".");
    const Outcome outcome = pmsim(commandLine);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.output, "");
    EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
    for (const std::string& phrase : phrases)
        EXPECT_THAT(outcome.errors, testing::HasSubstr(phrase));
    EXPECT_EQ(filesIn("."), before);
}

}  // namespace pmsim::test
