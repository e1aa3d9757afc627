#include "run/job.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <future>
#include <utility>

#include "core/error.hpp"
#include "run/choose_gravity.hpp"
#include "run/input.hpp"

namespace pmsim {
namespace {

Job resolve(const Settings& requested, const Device& device, ParticleFile input) {
    if (input.snapshot.cosmology) {
        throw InputError(
            fmt::format("{}: is a cosmological snapshot, and pmsim has no comoving integration. "
                        "`pmsim info` and `pmsim convert` can read it.",
                        requested.input.string()));
    }
    Job job;
    job.settings = requested;
    job.device = device;
    job.input = std::move(input);
    job.units = unitsToRunIn(job.input, requested.input);
    job.gravity = chooseGravity(job.settings.gravity, job.input, job.units, device);
    if (requested.output.fields.density && job.settings.gravity.method == Method::Direct) {
        throw InputError(
            "Direct summation has no mesh to take a density from. Drop it from --fields.");
    }
    job.settings.input = std::filesystem::absolute(requested.input).lexically_normal();
    job.settings.device = device.request;
    job.settings.threads = omp_get_max_threads();
    return job;
}

}  // namespace

Job prepareJob(const Settings& requested) {
    // CUDA takes a few tenths of a second to start, which is time to read the file in.
    const int threads = requested.threads.value_or(omp_get_max_threads());
    auto reading = std::async(std::launch::async, [&] {
        omp_set_num_threads(threads);
        return loadInput(requested);
    });
    const Device device = takeDevice(requested);
    return resolve(requested, device, reading.get());
}

Job prepareJob(const Settings& requested, ParticleFile input) {
    const Device device = takeDevice(requested);
    return resolve(requested, device, std::move(input));
}

}  // namespace pmsim
