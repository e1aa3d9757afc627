#include "run/device.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <fstream>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "cpu/cpu_stepper.hpp"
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

/// Left alone, OpenMP would give every rank all the cores that it may run on.
void shareCores(const Ranks& ranks) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof(cores), &cores);
    const auto own = std::hash<std::string>{}(
        host.data() + std::string(reinterpret_cast<const char*>(&cores), sizeof(cores)));
    const auto sharers = static_cast<int>(std::ranges::count(ranks.gather(own), own));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
    if (std::getenv("OMP_NUM_THREADS") == nullptr)
        omp_set_num_threads(std::max(1, omp_get_num_procs() / sharers));
}

}  // namespace

Device describeCpu(const Ranks& ranks, const std::string& remark) {
    const int threads = omp_get_max_threads();
    const std::uint64_t bytes = hostMemoryBytes() / ranks.place().countOnNode;
    return {.request = {},
            .name = fmt::format("CPU ({}, {} thread{}{}{})", processorName(), threads,
                                threads == 1 ? "" : "s", remark.empty() ? "" : "; ", remark),
            .totalBytes = bytes,
            .availableBytes = bytes,
            .hostBytes = bytes,
            .ranks = ranks};
}

Device chooseAmong(const GpuInventory& inventory, std::optional<int> named, const Ranks& ranks,
                   const std::function<std::uint64_t(int)>& select) {
    const auto count = static_cast<int>(inventory.gpus.size());
    if (count == 0 && named) {
        throw InputError(fmt::format(
            "A GPU was asked for, but none can be used: {}. Use --device cpu.", inventory.whyNone));
    }
    if (named && *named >= count) {
        throw InputError(fmt::format("There is no GPU {}. `pmsim devices` lists the {} there are.",
                                     *named, count));
    }
    std::string obstacle = inventory.driverFails ? "no GPU can be used: " + inventory.whyNone : "";
    for (int tried = 0; tried < count; ++tried) {
        const int index = (named.value_or(0) + ranks.place().rankOnNode + tried) % count;
        const GpuInfo& gpu = inventory.gpus[index];
        const std::string name = fmt::format("GPU {} ({})", index, gpu.name);
        try {
            return {.request = {.gpu = index},
                    .name = name,
                    .totalBytes = gpu.memoryBytes,
                    .availableBytes = select(index),
                    .hostBytes = describeCpu(ranks).hostBytes,
                    .ranks = ranks};
        } catch (const UnusableGpu& error) {
            if (tried == 0) obstacle = fmt::format("{} cannot be used: {}", name, error.what());
            if (named) throw InputError(obstacle + ". Meanwhile, use --device cpu.");
        }
    }
    return describeCpu(ranks, obstacle);
}

void takeCores(const Settings& settings, const Ranks& ranks) {
    if (!ranks.alone()) shareCores(ranks);
    if (settings.threads) omp_set_num_threads(*settings.threads);
}

Device takeDevice(const Settings& settings, const Ranks& ranks) {
    takeCores(settings, ranks);
    const std::optional<int> named = settings.device ? settings.device->gpu : std::nullopt;
    Device device = settings.device && !named ? describeCpu(ranks)
                                              : chooseAmong(listGpus(), named, ranks, selectGpu);
    if (ranks.sum(device.isGpu() ? 1 : 0) % ranks.count() != 0)
        throw InputError("Only some of the ranks have a GPU. Give each one, or use --device cpu.");
    if (!device.isGpu() || ranks.alone()) return device;
    const std::array<char, 16> own = listGpus().gpus[device.request.gpu.value()].uuid;
    device.totalBytes /= std::ranges::count(ranks.gather(own), own);
    device.availableBytes = std::min(device.availableBytes, device.totalBytes);
    return device;
}

std::unique_ptr<Stepper> makeStepper(const Device& device, const GravityConfig& config,
                                     const Snapshot& snapshot, const Fields& fields) {
    checkMemory(device, config, static_cast<std::int64_t>(snapshot.size()), fields);
    return device.isGpu() ? makeGpuStepper(config, snapshot) : makeCpuStepper(config, snapshot);
}

}  // namespace pmsim
