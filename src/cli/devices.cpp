#include "cli/commands.hpp"
#include "core/text.hpp"
#include "cuda/gpu_stepper.hpp"
#include "run/memory_needs.hpp"

namespace pmsim::cli {
namespace {

std::string capacity(const Device& device) {
    return fmt::format("{0} of memory: up to {1}^3 particles on a {1}^3 mesh",
                       formatBytes(static_cast<double>(device.availableBytes)),
                       largestCube(device));
}

}  // namespace

void devices(Console& console) {
    const Device cpu = describeCpu();
    console.print("cpu    {}\n       {}", cpu.name, capacity(cpu));

    const GpuInventory inventory = listGpus();
    if (inventory.gpus.empty()) console.print("No GPU can be used: {}.", inventory.whyNone);
    for (int index = 0; const GpuInfo& gpu : inventory.gpus) {
        const Device device{
            {.gpu = index}, gpu.name, gpu.memoryBytes, gpu.memoryBytes, cpu.hostBytes};
        console.print("gpu:{}  {}, compute capability {}.{}, {} multiprocessors\n       {}",
                      index++, gpu.name, gpu.computeCapability / 10, gpu.computeCapability % 10,
                      gpu.multiprocessors, capacity(device));
    }
}

}  // namespace pmsim::cli
