#include "core/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "core/error.hpp"
#include "core/particle_types.hpp"
#include "core/text.hpp"

namespace pmsim {

std::uint64_t hostMemoryBytes() {
    auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));

    // Slurm and containers set their limit on our control group, or on one above it.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool isVersion2 = line.starts_with("0::/");
        if (!isVersion2 && line.find(":memory:/") == std::string::npos) continue;
        std::filesystem::path folder = isVersion2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (const auto& part : "." / std::filesystem::path(line.substr(line.find('/') + 1))) {
            folder /= part;
            std::ifstream file(folder / (isVersion2 ? "memory.max" : "memory.limit_in_bytes"));
            if (std::uint64_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
        }
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
    return bytes;
}

void checkRoomForParticles(std::string_view subject, std::uint64_t count, std::size_t bytesEach,
                           const Ranks& ranks) {
    if (const auto limit = std::min(maxParticlesOnRank * ranks.count(), maxParticles);
        std::cmp_greater(count, limit)) {
        throw UnavailableError(
            "{}: {} particles are over the limit of {}. Each MPI rank takes up to {}.", subject,
            count, limit, maxParticlesOnRank);
    }
    static const std::uint64_t onNode = hostMemoryBytes();
    const std::uint64_t memory = onNode / ranks.place().countOnNode * ranks.count();
    if (count * bytesEach <= memory) return;
    throw UnavailableError("{}: {} particles need {} of memory, but there is {}, which holds {}.",
                           subject, count, formatBytes(static_cast<double>(count * bytesEach)),
                           formatBytes(static_cast<double>(memory)), memory / bytesEach);
}

}  // namespace pmsim
