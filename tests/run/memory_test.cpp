// The memory that a run is said to need, against what it takes.

#include <cstdlib>
#include <thread>

#include "input/input.hpp"
#include "io/file.hpp"
#include "plan/memory_needs.hpp"
#include "plan/plan.hpp"
#include "settings/config_file.hpp"
#include "tests/support/command_test.hpp"

namespace pmsim::test {
namespace {

class MemoryEstimate : public CommandsOnEachDevice {
protected:
    void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
        GTEST_SKIP() << "A sanitizer takes memory of its own";
#endif
        if (!std::filesystem::exists("/usr/bin/time")) GTEST_SKIP() << "No GNU time";
        CommandsOnEachDevice::SetUp();
    }

    /// Checks a run of `config` over two steps, with its snapshots and pictures.
    static void expectBounded(const std::string& config, int threads = 2) {
        SCOPED_TRACE(config);
        writeFile("run.yaml", fmt::format("{{{}, time: {{steps: 2}}, device: {}, threads: {}}}",
                                          config, GetParam(), threads));
        const MemoryNeeds needs = estimate();
        expectWithin("host", peakOnHost(), needs.onHost);
        if (onGpu()) expectWithin("GPU", peakOnGpu(), needs.onGpu);
    }

private:
    static constexpr const char* arguments = "-c run.yaml -o out --overwrite";

    static MemoryNeeds estimate() {
        Settings settings;
        applySettings(settings, readConfig("run.yaml"));
        const auto [plan, input] = makePlan(settings, loadInput(settings), takeDevice(settings));
        return MemoryNeeds::of(plan.gravity, ParticleLoad::of(input.snapshot), plan.output,
                               plan.device);
    }

    /// In bytes. A direct child would inherit this process's peak, so GNU time stands between.
    static double peakOnHost() {
        const std::string command =
            fmt::format("/usr/bin/time -f %M -o peak '{}' {} >output", PMSIM_PROGRAM, arguments);
        // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the words are our own.
        if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed");
        return 1024 * std::stod(contentsOf("peak"));
    }

    /// In bytes, beyond the context, which a run does not count as available. Sampling may miss a
    /// brief peak, and whatever else starts on the GPU meanwhile is counted.
    static double peakOnGpu() {
        const std::uint64_t before = selectGpu(0);
        std::uint64_t least = before;
        {
            const std::jthread sampler([&](const std::stop_token& stop) {
                while (!stop.stop_requested()) least = std::min(least, selectGpu(0));
            });
            mustRun(arguments);
        }
        return static_cast<double>(before - least);
    }

    static void expectWithin(const char* where, double taken, double estimate) {
        fmt::print("{}: {:.0f} of {:.0f} MB\n", where, taken / 1e6, estimate / 1e6);
        EXPECT_GT(taken, 1e6) << where << ": nothing was measured";
        EXPECT_LE(taken, estimate) << where;
    }
};

TEST_P(MemoryEstimate, BoundsAPeriodicRun) {
    expectBounded("model: exp-disc, particles: 100, gravity: {mesh: 8}");
    expectBounded(
        "model: exp-disc, particles: 2e6, gravity: {mesh: 32}, output: {fields: [acceleration, "
        "potential]}");
    expectBounded("model: exp-disc, particles: 100, gravity: {mesh: 200, kernel: pm0}");
    expectBounded("model: cosmological, particles: 128^3, gravity: {box: 200, mesh: 128}");
}

TEST_P(MemoryEstimate, BoundsAnIsolatedRun) {
    expectBounded("model: plummer, particles: 5e5, gravity: {patch_cells: 4000000}");
    // A flat mesh gives each thread a large plane.
    expectBounded("model: plummer, particles: 100, gravity: {levels: 1, mesh: [32, 512, 512]}", 32);
}

TEST_P(MemoryEstimate, BoundsARunWithoutAMesh) {
    expectBounded("model: plummer, particles: 20000, gravity: {method: direct, precision: double}");
    expectBounded(
        "model: plummer, particles: 1e6, gravity: {method: none}, external: {type: point_mass, "
        "mass: 1}");
}

PMSIM_ON_EACH_DEVICE(MemoryEstimate);

}  // namespace
}  // namespace pmsim::test
