#include "plan/plan.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "input/cosmology_settings.hpp"
#include "input/input.hpp"
#include "physics/external_shapes.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/memory_needs.hpp"
#include "plan/timeline.hpp"
#include "settings/external_codec.hpp"

namespace pmsim {
namespace {

/// A model's rigid components always stay. The settings' potentials replace those of the input's
/// run.
void chooseExternal(const Settings& settings, ParticleInput& input) {
    refuseIf(!settings.external && !input.externalGravity.empty(),
             "{}: its {} says that its run had an external potential, which the file does not "
             "hold. Give it with --external, or give --external none.",
             settings.source().string(), input.externalGravity);
    if (!settings.external) return;
    Snapshot& snapshot = input.snapshot;
    std::erase_if(snapshot.external,
                  [](const ExternalPotential& potential) { return !potential.partOfModel; });
    for (PotentialRequest request : *settings.external)
        snapshot.external.push_back(toRunUnits(request, snapshot.units.value()));
    refuseIf(snapshot.external.size() > maxExternalPotentials,
             "With the model's rigid components there are {} external potentials. The limit is {}.",
             snapshot.external.size(), maxExternalPotentials);
}

/// A point mass is softened as the particles are, or no step would be short enough near it.
void softenPointMasses(const GravityConfig& gravity, ParticleInput& input) {
    const double softening = resolutionOf(gravity);
    for (ExternalPotential& potential : input.snapshot.external) {
        if (potential.shape != shapes::PointMass::name) continue;
        potential.parameters[shapes::PointMass::softeningIndex] = softening;
        if (softening == 0) continue;
        input.notes.push_back(
            fmt::format("The point mass is softened over {:.3g}, like the particles.", softening));
    }
}

void noteUnusedSoftenings(const Settings::Gravity& gravity, ParticleInput& input) {
    for (int type = 0; gravity.softening && type < particleTypeCount; ++type) {
        if (!gravity.softening->ofType[type] || input.snapshot.countByType[type] > 0) continue;
        input.notes.push_back(
            fmt::format("--softening names {} (type {}), of which there are no particles.",
                        nameOf(typeNames, type), type));
    }
}

/// With absolute paths, and every quantity as a plain number in the snapshot's units.
Settings normalised(Settings settings, const Snapshot& snapshot) {
    const Units& units = snapshot.units.value();
    const auto length = [&](auto& setting, std::string_view key) {
        if (setting) toRunUnits(*setting, Dimension::Length, units, key);
    };
    const auto interval = [&](std::optional<Quantity>& setting, std::string_view key) {
        refuseIf(snapshot.cosmology && setting && !setting->unit.empty(),
                 "In a cosmological run, {} is an interval of the scale factor. Drop its unit.",
                 key);
        if (setting) toRunUnits(*setting, Dimension::Time, units, key);
    };
    length(settings.gravity.box, "gravity.box");
    length(settings.gravity.centre, "gravity.centre");
    if (settings.gravity.softening) toRunUnits(*settings.gravity.softening, units);
    length(settings.output.imageWidth, "output.image_width");
    if (settings.time.dt) interval(*settings.time.dt, "time.dt");
    if (settings.output.every) interval(*settings.output.every, "output.every");
    interval(settings.output.framesEvery, "output.frames_every");
    if (settings.time.end) toRunUnits(*settings.time.end, Dimension::Time, units, "time.end");
    for (Quantity& time : settings.output.times)
        toRunUnits(time, Dimension::Time, units, "output.times");
    if (settings.external)
        for (PotentialRequest& potential : *settings.external) toRunUnits(potential, units);
    const auto makeAbsolute = [](std::filesystem::path& path) {
        if (!path.empty()) path = std::filesystem::absolute(path).lexically_normal();
    };
    makeAbsolute(settings.input);
    makeAbsolute(settings.universe.powerSpectrum);
    if (!settings.model.empty() && is_regular_file(settings.model)) makeAbsolute(settings.model);
    return settings;
}

/// What a new plan and a restored one both end with.
PlannedInput completed(Plan plan, ParticleInput input, double start) {
    const Snapshot& snapshot = input.snapshot;
    const auto* direct = std::get_if<DirectConfig>(&plan.gravity);
    plan.precision =
        direct != nullptr && !direct->mixed ? RunPrecision::Double : RunPrecision::Mixed;
    if (snapshot.precision() == Precision::Single) plan.precision = RunPrecision::Single;
    plan.schedule = chooseSchedule(plan.request, input, plan.gravity, start);
    if (const auto* mesh = std::get_if<PmConfig>(&plan.gravity)) {
        plan.meshFreedom = {!plan.request.gravity.centre, !plan.request.gravity.box};
        refuseIf(mesh->cells.x < plan.device.ranks.count(),
                 "Each rank needs a plane of the mesh, which has {} along x. Use fewer ranks, or a "
                 "finer --mesh.",
                 mesh->cells.x);
    }
    checkMemory(plan.device, plan.gravity, ParticleLoad::of(snapshot), plan.output);
    return {std::move(plan), std::move(input)};
}

Softening restoreSoftening(Settings::Gravity gravity, const Snapshot& snapshot) {
    gravity.softeningKernel = gravity.softeningKernel.value_or(SofteningKernel::Plummer);
    return chooseSoftening(gravity, snapshot, [] { return 0.0; });
}

GravityConfig restoreMesh(const Settings::Gravity& gravity, const RunRecord::Mesh& place,
                          const Snapshot& snapshot) {
    PmConfig mesh{.cells = gravity.mesh.value(),
                  .box = snapshot.box.value_or(place.box),
                  .gravitationalConstant = snapshot.gravitationalConstant(),
                  .assignment = gravity.assignment.value(),
                  .gradientOrder = gravity.gradientOrder.value_or(2),
                  .boundary = gravity.boundary.value(),
                  .centre = place.centre,
                  .green = gravity.green.value_or(GreenKind::Discrete)};
    chooseKernel(mesh, gravity, snapshot.ranks);
    const Softening softening = restoreSoftening(gravity, snapshot);
    if (gravity.refineAbove) return adaptiveConfigOf(gravity, mesh, softening, snapshot);
    mesh.softening = softening.least();
    return mesh;
}

/// Version 0.1.0 had nested patches, whose cells softened gravity where they were wide.
void takeOverFromPatches(Plan& plan, ParticleInput& checkpoint) {
    Softening& softening = std::get<AdaptiveConfig>(plan.gravity).softening;
    if (softening.most() == 0) softening = Softening::of(softeningForSpacing(checkpoint.snapshot));
    checkpoint.snapshot.softening = softening;
    plan.changesSolver = true;
    checkpoint.notes.push_back(
        fmt::format("The run goes on from nested patches to adaptive meshes, which meet a "
                    "softening of {:g} exactly. Its change in energy is counted from here.",
                    softening.most()));
}

}  // namespace

Method Plan::method() const {
    if (!std::holds_alternative<DirectConfig>(gravity)) return Method::Pm;
    return std::get<DirectConfig>(gravity).selfGravity ? Method::Direct : Method::None;
}

const PmConfig* Plan::isolatedMesh() const {
    const auto* mesh = std::get_if<PmConfig>(&gravity);
    return mesh != nullptr && mesh->boundary == Boundary::Isolated ? mesh : nullptr;
}

PlannedInput makePlan(const Settings& request, ParticleInput input, const Device& device) {
    const DeviceScope scope(device);
    const Snapshot& snapshot = input.snapshot;
    const std::filesystem::path& source = request.source();
    refuseIf(seemsToHideABox(input, request), "{}: {}", source.string(), hiddenBoxAdvice);
    checkComovingBox(input, source);
    const Units units = unitsToRunIn(input, source, !request.external || request.external->empty());
    if (snapshot.cosmology && !request.isCosmologicalModel())
        checkComovingMass(snapshot, units, source.string());

    Plan plan{.request = normalised(request, snapshot), .device = device, .gravity = {}};
    chooseExternal(plan.request, input);
    plan.gravity = chooseGravity(plan.request.gravity, input, device);
    noteUnusedSoftenings(plan.request.gravity, input);
    plan.meshIsAutomatic = plan.isolatedMesh() != nullptr && leavesMeshOpen(request.gravity);
    softenPointMasses(plan.gravity, input);
    plan.output = {request.output.fields,
                   request.output.power.value_or(snapshot.cosmology.has_value())};
    refuseIf(plan.output.fields.density && plan.method() != Method::Pm,
             "Direct summation has no mesh to take a density from. Drop it from --fields.");
    refuseIf(plan.output.power && !snapshot.box,
             "A power spectrum needs a periodic box. Drop --power.");
    plan.structure = request.output.structure.value_or(!snapshot.box && snapshot.size() >= 1000);
    const double start = snapshot.time;
    return completed(std::move(plan), std::move(input), start);
}

bool refineMesh(PlannedInput& planned) {
    auto& [plan, input] = planned;
    const auto finer = finerThan(pinnedSettings(plan).gravity, std::get<PmConfig>(plan.gravity));
    if (!finer) return false;
    const GravityConfig gravity = chooseGravity(*finer, input, plan.device);
    const auto needs =
        MemoryNeeds::of(gravity, ParticleLoad::of(input.snapshot), plan.output, plan.device);
    if (plan.device.ranks.sum(needs.couldFit(plan.device) ? 0 : 1) > 0) return false;
    plan.gravity = gravity;
    ++plan.refinements;
    softenPointMasses(gravity, input);
    return true;
}

PlannedInput restorePlan(const Settings& pinned, const RunRecord& record, ParticleInput checkpoint,
                         const Device& device) {
    const Snapshot& snapshot = checkpoint.snapshot;
    Plan plan{.request = normalised(pinned, snapshot),
              .device = device,
              .gravity = {},
              .output = {pinned.output.fields, pinned.output.power == true},
              .structure = pinned.output.structure == true};
    const Settings::Gravity& gravity = plan.request.gravity;
    if (gravity.method == Method::Pm) {
        plan.gravity = restoreMesh(gravity, record.mesh, snapshot);
        if (plan.adaptive() != nullptr && !gravity.softeningKernel)
            takeOverFromPatches(plan, checkpoint);
    } else {
        plan.gravity = directConfigOf(gravity, gravity.method == Method::Direct,
                                      restoreSoftening(gravity, snapshot), snapshot, device);
    }
    const double time = snapshot.time;
    PlannedInput planned = completed(std::move(plan), std::move(checkpoint), record.startTime);
    refuseIf(Timeline(planned.plan.schedule, record.step, time).overrun(),
             "The run is already at step {}, t = {:g}. Give a later --t-end or --z-end, or more "
             "--steps, counted from its start.",
             record.step, time);
    return planned;
}

}  // namespace pmsim
