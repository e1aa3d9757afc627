#include "plan/stored_plan.hpp"

#include "input/cosmology_settings.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/choose_isolated_mesh.hpp"
#include "plan/choose_mesh.hpp"
#include "plan/gravity_checks.hpp"
#include "plan/patch_plan.hpp"

namespace pmsim {
namespace {

void pin(Settings::Gravity& gravity, const DirectConfig& direct) {
    gravity.kernel = direct.kernel;
    gravity.blockSize = direct.blockSize;
    gravity.boundary = Boundary::Isolated;
    gravity.softening = {direct.softening};
}

void pin(Settings::Gravity& gravity, const PmConfig& mesh) {
    gravity.kernel = mesh.kernel;
    gravity.blockSize = mesh.blockSize;
    gravity.boundary = mesh.boundary;
    gravity.mesh = mesh.cells;
    gravity.assignment = mesh.assignment;
    gravity.gradientOrder = mesh.gradientOrder;
    if (mesh.boundary == Boundary::Periodic) {
        gravity.box = {mesh.box};
        gravity.green = mesh.green;
        return;
    }
    gravity.softening = {mesh.softening};
    if (mesh.isNested()) {
        gravity.refineAbove = mesh.nesting.refineAbove;
        gravity.patchCells = mesh.nesting.mostCells;
    } else {
        gravity.levels = 1;
    }
}

void pin(Settings& settings, const Schedule& schedule) {
    Settings::Time& time = settings.time;
    if (const auto every = schedule.snapshotInterval; every && std::isfinite(*every))
        settings.output.every = Quantity{*every};
    if (!schedule.comoving) {
        time.dt.emplace(schedule.dt ? std::optional(Quantity{*schedule.dt}) : std::nullopt);
        if (!time.steps) time.end = {schedule.end.value()};
        return;
    }
    time.integrator = schedule.comoving;
    time.spacing = schedule.logarithmic ? StepSpacing::Logarithmic : StepSpacing::Linear;
    time.finalRedshift = time.finalRedshift.value_or(0);
    if (schedule.end == schedule.start) return;
    // The step is kept and the count dropped, so that a resumed run can go on to a later end.
    time.dt = Quantity{schedule.dt.value()};
    time.steps.reset();
    time.dtFactor = 1;
}

PmConfig restoreMesh(const Settings::Gravity& gravity, const RunRecord::Mesh& place,
                     const Snapshot& snapshot) {
    PmConfig mesh{.cells = gravity.mesh.value(),
                  .box = snapshot.box.value_or(place.box),
                  .gravitationalConstant = snapshot.units.value().gravitationalConstant,
                  .assignment = gravity.assignment.value(),
                  .gradientOrder = gravity.gradientOrder.value(),
                  .boundary = gravity.boundary.value(),
                  .centre = place.centre,
                  .softening = gravity.softening.value_or(Quantity{}).value,
                  .green = gravity.green.value_or(GreenKind::Discrete)};
    if (mesh.boundary == Boundary::Isolated && isNested(gravity)) {
        mesh.nesting = {gravity.levels.value_or(maxLevels), gravity.refineAbove.value(),
                        gravity.patchCells.value()};
    }
    mesh.nesting.patches = place.patches;
    refuseIf(!patchesFit(mesh),
             "The newest snapshot's /pmsim/Patches do not fit its mesh. Remove that snapshot to "
             "resume from the one before.");
    chooseKernel(mesh, gravity, mesh.isNested(), snapshot.ranks);
    return mesh;
}

}  // namespace

Settings pinnedSettings(const Plan& plan) {
    Settings settings = plan.request;
    const auto makeAbsolute = [](std::filesystem::path& path) {
        if (!path.empty()) path = std::filesystem::absolute(path).lexically_normal();
    };
    makeAbsolute(settings.input);
    makeAbsolute(settings.universe.powerSpectrum);
    if (std::filesystem::is_regular_file(settings.model)) makeAbsolute(settings.model);
    if (settings.isCosmologicalModel()) {
        settings.universe = withDefaults(settings.universe);
        settings.seed = settings.seed.value_or(1);
    }
    settings.device = plan.device.request;
    settings.threads = plan.device.threads;
    settings.gravity.method = plan.method();
    settings.gravity.precision = plan.precision;
    std::visit([&](const auto& config) { pin(settings.gravity, config); }, plan.gravity);
    pin(settings, plan.schedule);
    settings.output.power = plan.measures.power;
    settings.output.structure = plan.structure;
    return settings;
}

Plan restorePlan(const Settings& pinned, const RunRecord& record, ParticleInput& checkpoint,
                 const Device& device) {
    const Snapshot& snapshot = checkpoint.snapshot;
    Plan plan{.request = inRunUnits(pinned, snapshot),
              .device = device,
              .gravity = {},
              .precision = snapshot.precision(),
              .measures = {pinned.output.fields, pinned.output.power == true},
              .structure = pinned.output.structure == true};
    const Settings::Gravity& gravity = plan.request.gravity;
    if (gravity.method == Method::Pm) {
        plan.gravity = restoreMesh(gravity, record.mesh, snapshot);
    } else {
        plan.gravity = directConfigOf(gravity, gravity.method == Method::Direct,
                                      gravity.softening.value().value, snapshot, device);
    }
    plan.schedule = chooseSchedule(plan.request, checkpoint, plan.gravity, record.startTime);
    checkFits(plan, snapshot);
    return plan;
}

}  // namespace pmsim
