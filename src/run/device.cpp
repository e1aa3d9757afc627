#include "run/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <fstream>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "cpu/cpu_stepper.hpp"
#include "cuda/gpu_stepper.hpp"
#include "run/memory_needs.hpp"

namespace pmsim {
namespace {

std::string processorName() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    }
    return "unknown model";
}

}  // namespace

Device describeCpu() {
    const int threads = omp_get_max_threads();
    return {.request = {},
            .name = fmt::format("CPU ({}, {} thread{})", processorName(), threads,
                                threads == 1 ? "" : "s"),
            .totalBytes = hostMemoryBytes(),
            .availableBytes = hostMemoryBytes()};
}

Device takeDevice(const Settings& settings) {
    if (settings.threads) omp_set_num_threads(*settings.threads);
    if (settings.device && !settings.device->gpu) return describeCpu();

    const GpuInventory inventory = listGpus();
    if (inventory.gpus.empty()) {
        if (!settings.device) return describeCpu();
        throw InputError(fmt::format(
            "A GPU was asked for, but none can be used: {}. Use --device cpu.", inventory.whyNone));
    }
    const int index = settings.device ? settings.device->gpu.value_or(0) : 0;
    if (index >= std::ssize(inventory.gpus)) {
        throw InputError(fmt::format("There is no GPU {}. `pmsim devices` lists the {} there are.",
                                     index, inventory.gpus.size()));
    }
    return {.request = {.gpu = index},
            .name = fmt::format("GPU {} ({})", index, inventory.gpus[index].name),
            .totalBytes = inventory.gpus[index].memoryBytes,
            .availableBytes = selectGpu(index)};
}

std::unique_ptr<Stepper> makeStepper(const Device& device, const GravityConfig& config,
                                     const Snapshot& snapshot, const Fields& fields) {
    checkMemory(device, config, static_cast<std::int64_t>(snapshot.size()), fields);
    return device.isGpu() ? makeGpuStepper(config, snapshot) : makeCpuStepper(config, snapshot);
}

}  // namespace pmsim
