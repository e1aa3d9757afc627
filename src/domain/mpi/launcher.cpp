// NOLINTBEGIN(concurrency-mt-unsafe): there is only one thread so far.
#include "domain/mpi/launcher.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/error.hpp"

namespace pmsim {
namespace {

constexpr const char* howToRunAlone = "For a separate run in each process, set PMSIM_ALONE=1.";

std::optional<int> numberIn(const char* variable) {
    const char* text = std::getenv(variable);
    if (text == nullptr) return std::nullopt;
    const std::string_view digits(text);
    int number = 0;
    std::from_chars(digits.begin(), digits.end(), number);
    return number;
}

/// The fewest processes that a launcher can have started; none if this one is surely alone.
std::optional<int> fewestLaunched() {
    // An mpirun overrides the Slurm step that it lies in. SLURM_NTASKS is no guide: a batch script
    // and the shell of salloc have it too.
    for (const char* size :
         {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const auto count = numberIn(size)) return *count > 1 ? count : std::nullopt;
    }
    // PMIx, Cray's PALS and Hydra over a port give a rank, but no total.
    for (const char* rank : {"PMIX_RANK", "PALS_RANKID", "PMI_RANK", "PMI_ID"}) {
        if (const auto index = numberIn(rank))
            return std::max(*index + 1, numberIn("PALS_LOCAL_SIZE").value_or(1));
    }
    return std::nullopt;
}

Transport* startMpi() {
    // MPI's own modules need its symbols to be global.
    void* module = dlopen("libpmsim_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* start = module != nullptr ? dlsym(module, "pmsimStartMpi") : nullptr;
    if (start == nullptr) {
        throw InputError(
            "MPI cannot be loaded ({}). Install it and build pmsim again, or start one process "
            "only. {}",
            dlerror(), howToRunAlone);
    }
    return reinterpret_cast<Transport* (*)()>(start)();
}

}  // namespace

Transport* joinOtherRanks() {
    const std::optional<int> fewest = fewestLaunched();
    if (!fewest || numberIn("PMSIM_ALONE") > 0) return nullptr;
    Transport* transport = startMpi();
    // An MPI that does not understand the launcher gives each process a world of its own.
    if (const int joined = transport->place().count; joined < *fewest) {
        transport->finish();
        throw InputError(
            "At least {} processes were started, but MPI joins only {}. Use the mpirun of the MPI "
            "that pmsim was built with, or give srun its plug-in, such as --mpi=pmix. {}",
            *fewest, joined, howToRunAlone);
    }
    return transport;
}

}  // namespace pmsim
// NOLINTEND(concurrency-mt-unsafe)
