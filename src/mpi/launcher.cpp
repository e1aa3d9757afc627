// NOLINTBEGIN(concurrency-mt-unsafe): there is only one thread so far.
#include "mpi/launcher.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace pmsim {
namespace {

/// Open MPI and MPICH give the number of ranks, as Slurm does unless it has PMIx.
bool isOneOfSeveral() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        if (const char* count = std::getenv(name)) return std::string_view(count) != "1";
    }
    const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
    return std::getenv("PMIX_RANK") != nullptr &&
           (tasks == nullptr || std::string_view(tasks) != "1");
}

}  // namespace

Transport* joinOtherRanks() {
    if (!isOneOfSeveral()) return nullptr;
    // MPI's own modules need its symbols to be global.
    void* module = dlopen("libpmsim_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* start = module != nullptr ? dlsym(module, "pmsimStartMpi") : nullptr;
    if (start == nullptr) {
        throw InputError(std::string("MPI cannot be loaded (") + dlerror() +
                         "). Install it and build pmsim again, or start one process only.");
    }
    return reinterpret_cast<Transport* (*)()>(start)();
}

}  // namespace pmsim
// NOLINTEND(concurrency-mt-unsafe)
