#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cuda/gpu.hpp"
#include "io/file.hpp"
#include "settings/setting_table.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Commands, HelpDescribesEveryFlag) {
    const std::string help = mustRun("--help");
    for (const Setting& setting : settingTable()) {
        EXPECT_THAT(help, HasSubstr(std::string(setting.flags)));
    }
    EXPECT_THAT(mustRun("ic --help"), HasSubstr("exp-disc"));
    EXPECT_THAT(mustRun("--version"),
                testing::ContainsRegex("^pmsim [0-9.]+ .commit [0-9a-z]+.\nGPU: .*\nMPI: "));
    EXPECT_THAT(mustRun("devices"), testing::Not(HasSubstr("up to 0^3")));
}

TEST(Commands, DevicesListsTheCpuAndSaysWhatFits) {
    EXPECT_THAT(mustRun("devices"),
                AllOf(HasSubstr("cpu "), HasSubstr("^3 particles"),
                      HasSubstr(listGpus().gpus.empty() ? "No GPU" : "multiprocessors")));
}

TEST(Commands, TheAutomaticDeviceIsAGpuIfThereIsOne) {
    const Workspace workspace;
    mustRun("ic exp-disc -n 100 -o disc.a.bin");
    EXPECT_THAT(mustRun("-f disc.a.bin --steps 0"),
                HasSubstr(listGpus().gpus.empty() ? "device     CPU" : "device     GPU 0"));
}

TEST(Commands, FlagsOverrideTheConfig) {
    const Workspace workspace;
    mustRun("ic exp-disc -n 1e2 -o disc.a.bin");
    writeFile("run.yaml", "input: disc.a.bin\ngravity: {mesh: 8, kernel: pm2}\ntime: {end: 5}\n");
    EXPECT_THAT(
        mustRun("-c run.yaml --mesh 12 --steps 1 --set gravity.block_size=32"),
        AllOf(HasSubstr("12 x 12 x 12"), HasSubstr("pm2, 32 threads"), HasSubstr("t = 0.01,")));
}

}  // namespace
}  // namespace pmsim::test
