#include "plan/plan.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "input/cosmology_settings.hpp"
#include "input/input.hpp"
#include "physics/external_shapes.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/choose_isolated_mesh.hpp"
#include "plan/memory_needs.hpp"
#include "plan/stored_plan.hpp"
#include "settings/external_codec.hpp"

namespace pmsim {
namespace {

/// A model's rigid components always stay. The settings' potentials replace those of the input's
/// run.
void chooseExternal(const Settings& settings, ParticleInput& input) {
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
    for (PotentialRequest request : *settings.external)
        snapshot.external.push_back(toRunUnits(request, snapshot.units.value()));
    if (snapshot.external.size() <= maxExternalPotentials) return;
    throw InputError(fmt::format(
        "With the model's rigid components there are {} external potentials. The limit is {}.",
        snapshot.external.size(), maxExternalPotentials));
}

/// A point mass is softened as the particles are, or no step would be short enough near it.
void softenPointMasses(const GravityConfig& gravity, ParticleInput& input) {
    const auto* mesh = std::get_if<PmConfig>(&gravity);
    const double softening = mesh != nullptr ? std::max(mesh->softening, mesh->smallestCell())
                                             : std::get<DirectConfig>(gravity).softening;
    for (ExternalPotential& potential : input.snapshot.external) {
        if (potential.shape != shapes::PointMass::name) continue;
        potential.parameters[shapes::PointMass::softeningIndex] = softening;
        if (softening > 0) {
            input.notes.push_back(fmt::format(
                "The point mass is softened over {:.3g}, like the particles.", softening));
        }
    }
}

}  // namespace

Method Plan::method() const {
    const auto* direct = std::get_if<DirectConfig>(&gravity);
    return direct == nullptr ? Method::Pm : direct->selfGravity ? Method::Direct : Method::None;
}

const PmConfig* Plan::isolatedMesh() const {
    const auto* mesh = std::get_if<PmConfig>(&gravity);
    return mesh != nullptr && mesh->boundary == Boundary::Isolated ? mesh : nullptr;
}

bool Plan::meshIsAutomatic() const {
    return isolatedMesh() != nullptr && leavesMeshOpen(request.gravity);
}

Settings inRunUnits(Settings settings, const Snapshot& snapshot) {
    const Units& units = snapshot.units.value();
    const auto length = [&](auto& setting, std::string_view key) {
        if (setting) toRunUnits(*setting, Dimension::Length, units, key);
    };
    const auto interval = [&](std::optional<Quantity>& setting, std::string_view key) {
        refuseIf(snapshot.cosmology && setting && !setting->unit.empty(),
                 fmt::format(
                     "In a cosmological run, {} is an interval of the scale factor. Drop its unit.",
                     key));
        if (setting) toRunUnits(*setting, Dimension::Time, units, key);
    };
    length(settings.gravity.box, "gravity.box");
    length(settings.gravity.centre, "gravity.centre");
    length(settings.gravity.softening, "gravity.softening");
    length(settings.output.imageWidth, "output.image_width");
    if (settings.time.dt) interval(*settings.time.dt, "time.dt");
    if (settings.output.every) interval(*settings.output.every, "output.every");
    interval(settings.output.framesEvery, "output.frames_every");
    if (settings.time.end) toRunUnits(*settings.time.end, Dimension::Time, units, "time.end");
    for (Quantity& time : settings.output.times)
        toRunUnits(time, Dimension::Time, units, "output.times");
    if (settings.external) {
        for (PotentialRequest& potential : *settings.external) toRunUnits(potential, units);
    }
    return settings;
}

void checkFits(const Plan& plan, const Snapshot& snapshot) {
    if (const auto* mesh = std::get_if<PmConfig>(&plan.gravity)) {
        refuseIf(mesh->cells.x < plan.device.ranks.count(),
                 fmt::format("Each rank needs a plane of the mesh, which has {} along x. Use fewer "
                             "ranks, or a finer --mesh.",
                             mesh->cells.x));
    }
    checkMemory(plan.device, plan.gravity, Load::of(snapshot), plan.measures);
}

Plan makePlan(const Settings& request, ParticleInput& input, const Device& device) {
    const DeviceScope scope(device);
    const Snapshot& snapshot = input.snapshot;
    const std::filesystem::path& source = request.source();
    refuseIf(seemsToHideABox(input, request),
             fmt::format("{}: {}", source.string(), hiddenBoxAdvice));
    checkComovingBox(input, source);
    const Units units = unitsToRunIn(input, source, !request.external || request.external->empty());
    if (snapshot.cosmology && !request.isCosmologicalModel())
        checkComovingMass(snapshot, units, source.string());

    Plan plan{.request = inRunUnits(request, snapshot), .device = device, .gravity = {}};
    chooseExternal(plan.request, input);
    plan.gravity = chooseGravity(plan.request.gravity, input, device);
    plan.precision = snapshot.precision();
    softenPointMasses(plan.gravity, input);
    plan.measures = {request.output.fields,
                     request.output.power.value_or(snapshot.cosmology.has_value())};
    refuseIf(plan.measures.fields.density && plan.method() != Method::Pm,
             "Direct summation has no mesh to take a density from. Drop it from --fields.");
    refuseIf(plan.measures.power && !snapshot.box,
             "A power spectrum needs a periodic box. Drop --power.");
    plan.structure = request.output.structure.value_or(!snapshot.box && snapshot.size() >= 1000);
    plan.schedule = chooseSchedule(plan.request, input, plan.gravity, snapshot.time);
    checkFits(plan, snapshot);
    return plan;
}

std::optional<Plan> finerPlan(Plan plan, ParticleInput& input) {
    const auto finer = finerThan(pinnedSettings(plan).gravity, std::get<PmConfig>(plan.gravity));
    if (!finer) return std::nullopt;
    plan.gravity = chooseGravity(*finer, input, plan.device);
    const auto needs =
        MemoryNeeds::of(plan.gravity, Load::of(input.snapshot), plan.measures, plan.device);
    if (plan.device.ranks.sum(needs.couldFit(plan.device) ? 0 : 1) > 0) return std::nullopt;
    softenPointMasses(plan.gravity, input);
    ++plan.refinements;
    return plan;
}

}  // namespace pmsim
