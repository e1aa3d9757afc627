#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "cuda/gpu.hpp"
#include "plan/device.hpp"
#include "settings/setting_table.hpp"

namespace pmsim::test {

/// A fixture whose tests run on the CPU, and again on the GPU or else visibly skip.
class OnEachDevice : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        Settings settings;
        settings.device = DeviceRequest{};
        if (onGpu()) {
            static const GpuInventory inventory = listGpus();
            if (inventory.gpus.empty()) GTEST_SKIP() << "No GPU: " << inventory.whyNone;
            settings.device = DeviceRequest{.gpu = 0};
        }
        device_ = takeDevice(settings);
    }

    [[nodiscard]] static bool onGpu() { return GetParam() == "gpu"; }
    static constexpr const char* howToRunLongTests = "Set PMSIM_LONG_TESTS to run this on the CPU.";
    [[nodiscard]] static bool isTooLongHere() {
        return !onGpu() && std::getenv("PMSIM_LONG_TESTS") == nullptr;
    }

    [[nodiscard]] const Device& device() const { return device_; }

    /// `snapshot` after `steps` steps of `dt`, with every field filled in.
    template <class Config>
    [[nodiscard]] Snapshot evolve(Snapshot snapshot, const Config& config, int steps = 0,
                                  double dt = 0) const {
        const Dynamics dynamics = makeDynamics(device_, config, snapshot);
        for (int step = 0; step < steps; ++step)
            dynamics.integrator->advance(StepFactors::newtonian(dt), {});
        dynamics.download(snapshot, {.acceleration = true, .potential = true, .density = true});
        return snapshot;
    }

private:
    Device device_;
};

}  // namespace pmsim::test

#define PMSIM_ON_EACH_DEVICE(Suite)                                  \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "gpu"), \
                             [](const auto& instance) { return instance.param; })
