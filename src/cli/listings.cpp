#include <regex>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "cuda/gpu.hpp"
#include "plan/memory_needs.hpp"

namespace pmsim::cli {
namespace {

std::string capacity(const Device& device) {
    return fmt::format("{0} of memory: up to {1}^3 particles on a {1}^3 mesh",
                       formatBytes(static_cast<double>(device.availableBytes)),
                       largestCube(device));
}

std::string capacityOfGpu(int index, const GpuInfo& gpu, const Device& cpu) {
    try {
        selectGpu(index);
    } catch (const UnusableGpu& error) {
        return fmt::format("It cannot be used: {}.", error.what());
    }
    return capacity(
        {{.gpu = index}, gpu.name, cpu.threads, gpu.memoryBytes, gpu.memoryBytes, cpu.hostBytes});
}

}  // namespace

void devices(Console& console) {
    const Device cpu = describeCpu();
    console.print("cpu    {}\n       {}", cpu.name, capacity(cpu));

    const GpuInventory inventory = listGpus();
    if (inventory.gpus.empty()) console.print("No GPU can be used: {}.", inventory.whyNone);
    for (int index = 0; const GpuInfo& gpu : inventory.gpus) {
        console.print("gpu:{}  {}, compute capability {}.{}, {} multiprocessors\n       {}", index,
                      gpu.name, gpu.computeCapability / 10, gpu.computeCapability % 10,
                      gpu.multiprocessors, capacityOfGpu(index, gpu, cpu));
        ++index;
    }
}

void listSettings(Console& console) {
    const auto code = [](std::string_view text) {
        const std::string list = std::regex_replace(std::string(text), std::regex(","), "`, `");
        return text.empty() ? "" : fmt::format("`{}`", list);
    };
    console.print("| Key | Flag | Default | Takes | Meaning |\n| --- | --- | --- | --- | --- |");
    for (const Setting& setting : settingTable()) {
        console.print("| {} | {} | {} | {} | {} |", code(setting.key), code(setting.flags),
                      code(setting.defaultValue), setting.expects, setting.help);
    }
}

}  // namespace pmsim::cli
