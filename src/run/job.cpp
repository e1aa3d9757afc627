#include "run/job.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <future>
#include <utility>

#include "core/error.hpp"
#include "physics/external_shapes.hpp"
#include "run/choose_cosmology.hpp"
#include "run/choose_gravity.hpp"
#include "run/choose_isolated_mesh.hpp"
#include "run/input.hpp"
#include "run/memory_needs.hpp"
#include "settings/external_codec.hpp"

namespace pmsim {
namespace {

/// A model's rigid components always stay. The settings' potentials replace those of the input's
/// run.
void chooseExternal(Settings& settings, ParticleFile& input, const Units& units) {
    if (!settings.external && !input.externalGravity.empty()) {
        throw InputError(fmt::format(
            "{}: its {} says that its run had an external potential, which the file does not hold. "
            "Give it with --external, or give --external none.",
            settings.source().string(), input.externalGravity));
    }
    if (!settings.external) return;
    Snapshot& snapshot = input.snapshot;
    std::erase_if(snapshot.external,
                  [](const ExternalPotential& potential) { return !potential.partOfModel; });
    for (PotentialRequest& request : *settings.external)
        snapshot.external.push_back(toRunUnits(request, units));
    if (snapshot.external.size() <= maxExternalPotentials) return;
    throw InputError(fmt::format(
        "With the model's rigid components there are {} external potentials. The limit is {}.",
        snapshot.external.size(), maxExternalPotentials));
}

/// A point mass is softened as the particles are, or no step would be short enough near it.
void softenPointMasses(Job& job) {
    const auto* mesh = std::get_if<PmConfig>(&job.gravity);
    const double softening = mesh != nullptr ? std::max(mesh->softening, mesh->smallestCell())
                                             : std::get<DirectConfig>(job.gravity).softening;
    for (ExternalPotential& potential : job.input.snapshot.external) {
        if (potential.shape != shapes::PointMass::name) continue;
        potential.parameters[shapes::PointMass::softeningIndex] = softening;
        if (softening > 0) {
            job.input.notes.push_back(fmt::format(
                "The point mass is softened over {:.3g}, like the particles.", softening));
        }
    }
}

Job resolve(const Settings& requested, const Device& device, ParticleFile input) {
    Job job;
    job.settings = requested;
    job.device = device;
    job.input = std::move(input);
    if (seemsToHideABox(job.input, requested))
        throw InputError(fmt::format("{}: {}", requested.source().string(), hiddenBoxAdvice));
    checkComovingBox(job.input, requested.source());
    job.units = unitsToRunIn(job.input, requested.source(),
                             !requested.external || requested.external->empty());
    chooseExternal(job.settings, job.input, job.units);
    settleCosmology(job.settings, job.input, job.units);
    job.gravity = chooseGravity(job.settings.gravity, job.input, job.units, device);
    job.meshIsAutomatic = job.settings.gravity.method == Method::Pm && !job.input.snapshot.box &&
                          leavesMeshOpen(requested.gravity);
    softenPointMasses(job);
    if (requested.output.fields.density && job.settings.gravity.method != Method::Pm) {
        throw InputError(
            "Direct summation has no mesh to take a density from. Drop it from --fields.");
    }
    if (!requested.input.empty())
        job.settings.input = std::filesystem::absolute(requested.input).lexically_normal();
    if (std::filesystem::is_regular_file(requested.model))
        job.settings.model = std::filesystem::absolute(requested.model).lexically_normal();
    if (auto& width = job.settings.output.imageWidth)
        toRunUnits(*width, Dimension::Length, job.units, "output.image_width");
    if (auto& table = job.settings.universe.powerSpectrum; !table.empty())
        table = std::filesystem::absolute(table).lexically_normal();
    if (settle(job.settings.output.power, job.input.snapshot.cosmology.has_value())) {
        if (!job.input.snapshot.box)
            throw InputError("A power spectrum needs a periodic box. Drop --power.");
        std::get<PmConfig>(job.gravity).measuresPower = true;
    }
    settle(job.settings.output.structure,
           !job.input.snapshot.box && job.input.snapshot.size() >= 1000);
    job.settings.device = device.request;
    job.settings.threads = omp_get_max_threads();
    return job;
}

}  // namespace

Job prepareJob(const Settings& requested, const Ranks& ranks) {
    if (!ranks.alone()) {  // Only the main thread may talk to other ranks.
        const Device device = takeDevice(requested, ranks);
        return resolve(requested, device, loadInput(requested, ranks));
    }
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
    const Device device = takeDevice(requested, input.snapshot.ranks);
    return resolve(requested, device, std::move(input));
}

bool refineMesh(Job& job) {
    std::optional<Settings::Gravity> finer =
        finerThan(job.settings.gravity, std::get<PmConfig>(job.gravity));
    if (!finer) return false;
    const GravityConfig config = chooseGravity(*finer, job.input, job.units, job.device);
    const auto needs = MemoryNeeds::of(config, static_cast<std::int64_t>(job.input.snapshot.size()),
                                       job.settings.output.fields, job.device);
    if (job.device.ranks.sum(needs.couldFit(job.device) ? 0 : 1) > 0) return false;
    job.settings.gravity = *finer;
    job.gravity = config;
    softenPointMasses(job);
    return true;
}

void keepOnlySelfGravity(Job& job) {
    if (job.settings.gravity.method == Method::None) {
        throw InputError(
            "These particles do not pull on each other, so there is no force to test. Give "
            "--method direct or pm.");
    }
    job.input.snapshot.external.clear();
}

}  // namespace pmsim
