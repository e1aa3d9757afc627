#include "cli/commands.hpp"
#include "core/text.hpp"
#include "cuda/gpu_stepper.hpp"
#include "run/device.hpp"

namespace pmsim::cli {
namespace {

std::string capacity(std::uint64_t memoryBytes, bool onHost) {
    const auto bytes = static_cast<double>(memoryBytes);
    return fmt::format("{0} of memory: up to {1}^3 particles on a {1}^3 mesh", formatBytes(bytes),
                       largestCube(bytes, onHost));
}

}  // namespace

void devices(Console& console) {
    const Device cpu = describeCpu();
    console.print("cpu    {}\n       {}", cpu.name, capacity(cpu.availableBytes, true));

    const GpuInventory inventory = listGpus();
    if (inventory.gpus.empty()) console.print("No GPU can be used: {}.", inventory.whyNone);
    for (int index = 0; const GpuInfo& gpu : inventory.gpus) {
        console.print("gpu:{}  {}, compute capability {}.{}, {} multiprocessors\n       {}",
                      index++, gpu.name, gpu.computeCapability / 10, gpu.computeCapability % 10,
                      gpu.multiprocessors, capacity(gpu.memoryBytes, false));
    }
}

}  // namespace pmsim::cli
