// Other people's machines, as mocks: their GPUs and their toolkits.
#include <cstdlib>

#include "core/error.hpp"
#include "io/file.hpp"
#include "tests/support/command_test.hpp"

namespace pmsim::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class GpuChoice : public testing::Test {
protected:
    /// Among GPUs of these names, of which pmsim has no code for an "Old" one.
    static Device among(const std::vector<std::string>& names, std::optional<int> named) {
        GpuInventory inventory;
        for (const std::string& name : names) inventory.gpus.push_back({name, 2000, 1, 0, {}});
        return chooseAmong(inventory, named, describeCpu(), [&](int index) -> std::uint64_t {
            if (names.at(index) == "Old") throw UnusableGpu("no code; build again");
            return 1000;
        });
    }
};

TEST_F(GpuChoice, AutoTakesTheCpuAndSaysWhy) {
    const Device device = among({"Old"}, std::nullopt);
    EXPECT_FALSE(device.isGpu());
    EXPECT_THAT(device.name, AllOf(StartsWith("CPU"),
                                   HasSubstr("GPU 0 (Old) cannot be used: no code; build again")));
}

TEST_F(GpuChoice, AutoPrefersAnotherGpu) {
    const Device device = among({"Old", "New"}, std::nullopt);
    EXPECT_EQ(device.request.gpu, 1);
    EXPECT_EQ(device.availableBytes, 1000);
}

TEST_F(GpuChoice, ANamedGpuIsRefusedRatherThanReplaced) {
    EXPECT_THAT([] { among({"Old", "New"}, 0); },
                testing::ThrowsMessage<InputError>(
                    AllOf(HasSubstr("GPU 0 (Old) cannot be used: no code; build again"),
                          HasSubstr("--device cpu"))));
    EXPECT_THROW(among({"New"}, 1), InputError);
    EXPECT_EQ(among({"Old", "New"}, 1).name, "GPU 1 (New)");
}

TEST_F(GpuChoice, AFailingDriverIsMentionedButAnAbsentOneIsNot) {
    GpuInventory inventory{.gpus = {}, .whyNone = "the reason"};
    EXPECT_EQ(chooseAmong(inventory, std::nullopt, describeCpu(), selectGpu).name,
              describeCpu().name);
    inventory.driverFails = true;
    EXPECT_THAT(chooseAmong(inventory, std::nullopt, describeCpu(), selectGpu).name,
                HasSubstr("the reason"));
}

class CudaChoice : public testing::Test {
protected:
    struct Toolkit {
        std::string release;
        std::string architectures;
        std::string onCompiling = "true";
    };

    static Toolkit cuda12() { return {"12.0", "50 60 70 72 75 80 86 89 90"}; }
    static Toolkit cuda13() { return {"13.0", "75 80 86 89 90 100 110 103 120 121"}; }

    /// What cmake/Cuda.cmake says on such a machine, on one line, up to where it would enable CUDA.
    static std::string configure(const Toolkit& toolkit, const std::string& gpus,
                                 const std::string& options = "-DPMSIM_OWN_GPUS=ON") {
        writeProgram("nvcc",
                     fmt::format("case $1 in --version) echo 'tools, release {}, V';; "
                                 "--list-gpu-code) printf 'sm_%s\\n' {};; *) {};; esac",
                                 toolkit.release, toolkit.architectures, toolkit.onCompiling));
        writeProgram("nvidia-smi",
                     gpus.empty() ? "echo 'No driver 1.0'; exit 9" : "printf '%s\\n' " + gpus);
        writeFile("choose.cmake", R"(cmake_minimum_required(VERSION 3.25)
macro(enable_language)
  message(FATAL_ERROR "CUDA for [${CMAKE_CUDA_ARCHITECTURES}]")
endmacro()
include(${SOURCE}/cmake/Cuda.cmake)
message("The build goes on.")
)");
        const std::string command = fmt::format(
            "env -i PATH=\"$PWD:$PATH\" cmake -DSOURCE='{}' -DPMSIM_CUDA=ON -DPMSIM_NVCC=$PWD/nvcc "
            "{} -P choose.cmake 2>&1 | tr -s ' \\n' ' ' >said",
            PMSIM_SOURCE_DIR, options);
        // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the words are our own.
        EXPECT_EQ(std::system(command.c_str()), 0);
        return contentsOf("said");
    }

    static auto fallsBackSince(const std::string& reason) {
        return AllOf(HasSubstr("for the CPU only"), HasSubstr(reason), EndsWith("goes on. "));
    }

    void SetUp() override {
        // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): as above.
        if (std::system("command -v cmake >/dev/null") != 0) GTEST_SKIP() << "No cmake";
    }

private:
    static void writeProgram(const std::string& name, const std::string& script) {
        writeFile(name, "#!/bin/sh\n" + script + "\n");
        std::filesystem::permissions(name, std::filesystem::perms::owner_all);
    }

    Workspace workspace_;
};

TEST_F(CudaChoice, ALoginNodeGetsCodeForTheUsualCards) {
    EXPECT_THAT(configure(cuda12(), ""), HasSubstr("[70-real;75-real;80-real;90]"));
    EXPECT_THAT(configure(cuda13(), ""), HasSubstr("[75-real;80-real;90-real;100-real;120]"));
}

TEST_F(CudaChoice, AWorkstationGetsCodeForItsOwnCards) {
    EXPECT_THAT(configure(cuda13(), "8.6"), HasSubstr("[86]"));
    EXPECT_THAT(configure(cuda13(), "12.0 6.1 8.9 12.0"), HasSubstr("[89-real;120]"));
    EXPECT_THAT(configure(cuda12(), "12.0"), HasSubstr("[90]"));  // Through its PTX.
}

TEST_F(CudaChoice, ArchitecturesThatAreAskedForAreKept) {
    EXPECT_THAT(configure(cuda13(), "6.1", "-DPMSIM_OWN_GPUS=ON -DCMAKE_CUDA_ARCHITECTURES=80"),
                HasSubstr("[80]"));
    EXPECT_THAT(configure(cuda12(), "6.1", ""), HasSubstr("[70-real;75-real;80-real;90]"));
}

TEST_F(CudaChoice, WhatCannotWorkGivesABuildForTheCpuAndTheReason) {
    EXPECT_THAT(configure({"11.8", "70 90"}, "8.6"), fallsBackSince("CUDA 11.8"));
    EXPECT_THAT(configure({"12.0", "90", "echo '#error unsupported GNU version'; exit 1"}, ""),
                fallsBackSince("unsupported GNU version"));
    EXPECT_THAT(configure(cuda12(), "6.1"),
                fallsBackSince("6.1, and with this toolkit pmsim needs 7.0"));
    EXPECT_THAT(configure(cuda13(), "7.0"), fallsBackSince("needs 7.5"));
    // Or CI would pass without having compiled the GPU code.
    EXPECT_THAT(configure({"11.8", "90"}, "", "-DPMSIM_WERROR=ON"), HasSubstr("cannot be built"));
}

}  // namespace
}  // namespace pmsim::test
