#include "plan/memory_needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace pmsim {
namespace {

/// The largest n in [1, most] that `fits`, which holds up to some n and not beyond; else 0.
template <class Fits>
std::int64_t largestThat(std::int64_t most, const Fits& fits) {
    std::int64_t least = 0;
    while (least < most) {
        const std::int64_t middle = (least + most + 1) / 2;
        if (fits(middle)) {
            least = middle;
        } else {
            most = middle - 1;
        }
    }
    return least;
}

PmConfig withCubicMesh(PmConfig config, std::int64_t side) {
    config.cells = Int3{1, 1, 1} * static_cast<int>(side);
    return config;
}

double bytesToExchange(const PmConfig* mesh, double particles, double ranks) {
    if (mesh == nullptr) return 2.0 * 7 * sizeof(double) * particles;
    // Room to grow, and a vector on its way home with its index. Then 16 ghost planes
    // with their buffers, and a quarter of the spectrum at either end of a transpose.
    const Int3 lengths = mesh->transformLengths();
    return (5 + 28) * particles + 16.0 * (16 + 16) * mesh->cells.y * mesh->cells.z +
           2 * static_cast<double>(volume({mesh->cells.x, lengths.y, lengths.z})) / ranks;
}

constexpr double mebibyte = 1 << 20;

/// What the host needs to run at all: the libraries, pictures that wait to be written, and the
/// rounding of arrays to huge pages. Each thread has its windows and its own bins of a picture.
double overheadOnHost(const Device& device) {
    const int forCuda = device.isGpu() ? 512 : 0;
    const int forMpi = device.ranks.alone() ? 0 : 64;
    return (96 + forCuda + forMpi + 4.0 * device.threads) * mebibyte;
}

/// Particles are copied in slices of up to 2^22 vectors, or of a quarter, which counts as data. A
/// check of forces has slices too. A GPU loads kernels and cuFFT's plans; each thread of a CPU
/// transforms its own plane.
double overheadOnDevice(const PmConfig* mesh, double particles, const Device& device) {
    const double slice =
        double{sizeof(Vec3f)} * (mesh != nullptr ? 1 : 2) * std::min(particles, 0x1p22) +
        48 * mebibyte;
    if (device.isGpu()) return slice + 256 * mebibyte;
    if (mesh == nullptr) return slice;
    const Int3 lengths = mesh->transformLengths();
    return slice + 4.0 * lengths.y * lengths.z * device.threads;
}

MemoryNeeds needsOfMethod(const GravityConfig& config, ParticleLoad load, const OutputNeeds& output,
                          const Device& device) {
    const auto count = static_cast<double>(load.count);
    const auto* mesh = std::get_if<PmConfig>(&config);
    const double number = mesh != nullptr ? sizeof(float) : sizeof(double);
    const double cellBytes =
        mesh != nullptr ? sizeof(float) * static_cast<double>(volume(mesh->cells)) : 0;

    const Fields& fields = output.fields;
    // Fields exist on both sides while they are copied, and an isolated run checks its forces. The
    // host keeps a snapshot, with its IDs.
    const bool isolated = mesh == nullptr || mesh->boundary == Boundary::Isolated;
    const double fieldBytes =
        (fields.acceleration || fields.potential || isolated ? 4 * number * count : 0) +
        (fields.density ? cellBytes : 0);
    // Mass, position, velocity and the columns; for a mesh, the order and the spare of a sort.
    const double particleBytes =
        (7 * number + load.columnBytes + (mesh != nullptr ? 8 + 3 : 0)) * count;
    // Gravity that is stored anyway is only copied, in slices of a quarter or so.
    const double fieldsOnDevice = mesh != nullptr ? fieldBytes : sizeof(Vec3d) * count / 4;
    const double dynamics =
        particleBytes + fieldsOnDevice + (output.power ? 3 * cellBytes : 0) +
        std::visit([&](const auto& c) { return deviceBytes(c, load.count); }, config);
    double host = (7 * number + sizeof(std::uint64_t)) * count + 2 * fieldBytes;
    if (mesh != nullptr && mesh->kernel <= PmKernel::Pm1)
        host += 4 * cellBytes + 4 * number * count;
    const double ranks = device.ranks.count();
    const double onDevice =
        dynamics / ranks + (ranks > 1 ? bytesToExchange(mesh, count / ranks, ranks) : 0);
    MemoryNeeds needs{.dataOnGpu = device.isGpu() ? onDevice : 0,
                      .dataOnHost = host / ranks + (device.isGpu() ? 0 : onDevice)};
    needs.onGpu = needs.dataOnGpu;
    needs.onHost = needs.dataOnHost + overheadOnHost(device);
    (device.isGpu() ? needs.onGpu : needs.onHost) += overheadOnDevice(mesh, count / ranks, device);
    return needs;
}

}  // namespace

MemoryNeeds MemoryNeeds::of(const GravityConfig& config, ParticleLoad load,
                            const OutputNeeds& output, const Device& device) {
    MemoryNeeds needs = needsOfMethod(config, load, output, device);
    // Adaptive meshes have a plain one made for such output.
    if (const auto* adaptive = std::get_if<AdaptiveConfig>(&config);
        adaptive != nullptr && (output.power || output.fields.density)) {
        const MemoryNeeds more = needsOfMethod(adaptive->outermost, load, output, device);
        needs = {needs.onGpu + more.onGpu, needs.onHost + more.onHost - overheadOnHost(device),
                 needs.dataOnGpu + more.dataOnGpu, needs.dataOnHost + more.dataOnHost};
    }
    return needs;
}

bool MemoryNeeds::fit(const Device& device) const {
    return onHost <= static_cast<double>(device.hostBytes) &&
           onGpu <= static_cast<double>(device.availableBytes);
}

void checkMemory(const Device& device, const GravityConfig& config, ParticleLoad load,
                 const OutputNeeds& output) {
    const auto fits = [&](const GravityConfig& trial, std::int64_t count) {
        return MemoryNeeds::of(trial, {count, load.columnBytes}, output, device).fit(device);
    };
    if (fits(config, load.count)) return;

    std::string run = fmt::format("{} particles", load.count);
    const std::int64_t most =
        largestThat(load.count, [&](std::int64_t n) { return fits(config, n); });
    std::string remedy = most > 0 ? fmt::format("Use {} particles or fewer", most)
                                  : "Use fewer particles and a smaller --mesh";
    if (const auto* mesh = std::get_if<PmConfig>(&config)) {
        run += fmt::format(" on a {} x {} x {} mesh", mesh->cells.x, mesh->cells.y, mesh->cells.z);
        const auto side = largestThat(
            mesh->boundary == Boundary::Isolated ? maxIsolatedCellsPerSide : maxCellsPerSide,
            [&](std::int64_t n) { return fits(withCubicMesh(*mesh, n), load.count); });
        if (side >= minIsolatedCellsPerSide) remedy = fmt::format("Use --mesh {} or less", side);
    } else if (std::holds_alternative<AdaptiveConfig>(config) &&
               (output.power || output.fields.density)) {
        remedy += ", or a smaller --mesh for the spectrum and the density";
    }
    if (!device.ranks.alone()) remedy += ", or more nodes";
    const MemoryNeeds needs = MemoryNeeds::of(config, load, output, device);
    const bool gpuIsShort = needs.onGpu > static_cast<double>(device.availableBytes);
    throw InputError(
        "{} need {} of memory{}, but {} has {}. {}{}.", run,
        formatBytes(gpuIsShort ? needs.onGpu : needs.onHost),
        device.ranks.alone() ? "" : " on each rank", gpuIsShort ? device.name : "the host",
        formatBytes(static_cast<double>(gpuIsShort ? device.availableBytes : device.hostBytes)),
        remedy, gpuIsShort ? ", or try --device cpu" : "");
}

int largestCube(const Device& device) {
    return static_cast<int>(
        largestThat(static_cast<int>(std::cbrt(maxParticlesOnRank)), [&](std::int64_t side) {
            return MemoryNeeds::of(withCubicMesh({}, side), {side * side * side}, {}, device)
                .fit(device);
        }));
}

}  // namespace pmsim
