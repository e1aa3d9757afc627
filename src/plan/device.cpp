#include "plan/device.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <fstream>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "cpu/cpu.hpp"
#include "plan/memory_needs.hpp"

namespace pmsim {
namespace {

std::string processorName() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);)
        if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    return "unknown model";
}

/// Left alone, OpenMP would give every rank all the cores that it may run on.
int shareOfCores(const Ranks& ranks) {
    if (ranks.alone()) return omp_get_max_threads();
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof(cores), &cores);
    const auto own = std::hash<std::string>{}(
        host.data() + std::string(reinterpret_cast<const char*>(&cores), sizeof(cores)));
    const auto sharers = static_cast<int>(std::ranges::count(ranks.gather(own), own));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
    if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
    return std::max(1, omp_get_num_procs() / sharers);
}

}  // namespace

DeviceScope::DeviceScope(const Device& device) : threadsBefore_(omp_get_max_threads()) {
    if (const auto gpu = device.request.gpu) useGpu(*gpu);
    omp_set_num_threads(device.threads);
}

DeviceScope::~DeviceScope() {
    omp_set_num_threads(threadsBefore_);
}

Device describeCpu(std::optional<int> threads, const Ranks& ranks) {
    const int count = threads.value_or(shareOfCores(ranks));
    const std::uint64_t bytes = hostMemoryBytes() / ranks.place().countOnNode;
    return {
        .request = {},
        .name = fmt::format("CPU ({}, {} thread{})", processorName(), count, count == 1 ? "" : "s"),
        .threads = count,
        .totalBytes = bytes,
        .availableBytes = bytes,
        .hostBytes = bytes,
        .ranks = ranks};
}

Device chooseAmong(const GpuInventory& inventory, std::optional<int> named, Device cpu,
                   const std::function<std::uint64_t(int)>& select) {
    const auto count = static_cast<int>(inventory.gpus.size());
    refuseIf(count == 0 && named,
             "A GPU was asked for, but none can be used: {}. Use --device cpu.", inventory.whyNone);
    refuseIf(named >= count, "There is no GPU {}. `pmsim devices` lists the {} there are.",
             named.value_or(0), count);
    std::string obstacle = inventory.driverFails ? "no GPU can be used: " + inventory.whyNone : "";
    for (int tried = 0; tried < count; ++tried) {
        const int index = (named.value_or(0) + cpu.ranks.place().rankOnNode + tried) % count;
        const GpuInfo& gpu = inventory.gpus[index];
        const std::string name = fmt::format("GPU {} ({})", index, gpu.name);
        try {
            return {.request = {.gpu = index},
                    .name = name,
                    .threads = cpu.threads,
                    .totalBytes = gpu.memoryBytes,
                    .availableBytes = select(index),
                    .hostBytes = cpu.hostBytes,
                    .ranks = cpu.ranks};
        } catch (const UnusableGpu& error) {
            if (tried == 0) obstacle = fmt::format("{} cannot be used: {}", name, error.what());
            if (named) throw InputError(obstacle + ". Meanwhile, use --device cpu.");
        }
    }
    if (!obstacle.empty()) cpu.name.insert(cpu.name.size() - 1, "; " + obstacle);
    return cpu;
}

Device takeDevice(const Settings& settings, const Ranks& ranks) {
    Device device = describeCpu(settings.threads, ranks);
    const std::optional<int> named = settings.device ? settings.device->gpu : std::nullopt;
    if (!settings.device || named) device = chooseAmong(listGpus(), named, device, selectGpu);
    if (ranks.sum(device.isGpu() ? 1 : 0) % ranks.count() != 0)
        throw InputError("Only some of the ranks have a GPU. Give each one, or use --device cpu.");
    if (!device.isGpu() || ranks.alone()) return device;
    const std::array<char, 16> own = listGpus().gpus[device.request.gpu.value()].uuid;
    device.totalBytes /= std::ranges::count(ranks.gather(own), own);
    device.availableBytes = std::min(device.availableBytes, device.totalBytes);
    return device;
}

Dynamics makeDynamics(const Device& device, const GravityConfig& config, const Snapshot& snapshot,
                      const OutputNeeds& output) {
    checkMemory(device, config, ParticleLoad::of(snapshot), output);
    return device.isGpu() ? makeGpuDynamics(config, snapshot) : makeCpuDynamics(config, snapshot);
}

void realiseLattice(const Device& device, Snapshot& snapshot) {
    checkMemory(device, PmConfig{}, ParticleLoad::of(snapshot), {});
    device.isGpu() ? realiseLatticeOnGpu(snapshot) : realiseLatticeOnCpu(snapshot);
}

ExactSummer exactSummerOf(const Device& device) {
    return device.isGpu() ? sumExactlyOnGpu : sumExactlyOnCpu;
}

}  // namespace pmsim
