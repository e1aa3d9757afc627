// Feeds bytes to the particle readers that we wrote. Anything but an InputError is a fault.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/error.hpp"
#include "io/formats.hpp"
#include "io/gadget/hdf5_layout.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const int memory = memfd_create("input", 0);
    static const std::string path = "/proc/self/fd/" + std::to_string(memory);
    if (ftruncate(memory, 0) != 0 || pwrite(memory, data, size, 0) != static_cast<ssize_t>(size))
        std::abort();
    try {
        // HDF5's parser is not ours.
        if (pmsim::isHdf5(pmsim::InputFile(path))) return -1;
        const pmsim::Snapshot snapshot = pmsim::readParticleFile(path).snapshot;
        if (snapshot.firstOfType(pmsim::particleTypeCount) != snapshot.size()) std::abort();
        if (!snapshot.ids.empty() && snapshot.ids.size() != snapshot.size()) std::abort();
    } catch (const pmsim::InputError&) {
        return 0;
    }
    return 0;
}
