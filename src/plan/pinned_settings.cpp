#include "input/cosmology_settings.hpp"
#include "plan/plan.hpp"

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

}  // namespace

Settings pinnedSettings(const Plan& plan) {
    Settings settings = plan.request;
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
    settings.output.power = plan.output.power;
    settings.output.structure = plan.structure;
    return settings;
}

}  // namespace pmsim
