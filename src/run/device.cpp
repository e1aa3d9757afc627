#include "run/device.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "cpu/cpu_stepper.hpp"
#include "cuda/gpu_stepper.hpp"

namespace pmsim {
namespace {

/// Masses, positions and velocities of the snapshot that is being written.
constexpr double snapshotBytesPerParticle = 28;

double bytesNeeded(const PmConfig& config, std::int64_t particleCount, bool onHost) {
    return deviceBytes(config, particleCount) +
           (onHost ? snapshotBytesPerParticle * static_cast<double>(particleCount) : 0);
}

void checkMemory(const Device& device, const PmConfig& config, std::int64_t particleCount) {
    const auto available = static_cast<double>(device.availableBytes);
    const auto needs = [&](const Int3& cells) {
        PmConfig trial = config;
        trial.cells = cells;
        return bytesNeeded(trial, particleCount, !device.isGpu());
    };
    if (needs(config.cells) <= available) return;

    int side = maxCellsPerSide;
    while (side >= minCellsPerSide && needs({side, side, side}) > available) --side;
    throw InputError(
        fmt::format("{} particles on a {} x {} x {} mesh need {} of memory, but {} has {}. {}{}.",
                    particleCount, config.cells.x, config.cells.y, config.cells.z,
                    formatBytes(needs(config.cells)), device.name, formatBytes(available),
                    side >= minCellsPerSide ? fmt::format("Use --mesh {} or less", side)
                                            : "Use fewer particles",
                    device.isGpu() ? ", or try --device cpu" : ""));
}

std::string processorName() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    }
    return "unknown model";
}

}  // namespace

std::uint64_t hostMemoryBytes() {
    auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));

    // Slurm and containers set their limit on our control group, or on one above it.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/")) continue;
        std::filesystem::path folder = "/sys/fs/cgroup";
        for (const auto& part : "." / std::filesystem::path(line.substr(4))) {
            folder /= part;
            std::uint64_t limit = 0;
            if (std::ifstream(folder / "memory.max") >> limit) bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

Device describeCpu() {
    const int threads = omp_get_max_threads();
    return {.request = {},
            .name = fmt::format("CPU ({}, {} thread{})", processorName(), threads,
                                threads == 1 ? "" : "s"),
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
            .availableBytes = selectGpu(index)};
}

std::unique_ptr<Stepper> makeStepper(const Device& device, const PmConfig& config,
                                     const Snapshot& snapshot) {
    const auto& particles = std::get<Particles<float>>(snapshot.particles);
    checkMemory(device, config, std::ssize(particles.mass));
    return device.isGpu() ? makeGpuStepper(config, particles) : makeCpuStepper(config, particles);
}

int largestCube(double bytes, bool onHost) {
    const double perCell = bytesNeeded({.cells = {1, 1, 1}}, 1, onHost);
    return static_cast<int>(std::cbrt(std::min(bytes / perCell, double{maxParticles})));
}

}  // namespace pmsim
