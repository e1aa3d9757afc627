#include "input/cosmology_settings.hpp"
#include "plan/plan.hpp"

namespace pmsim {
namespace {

void pin(Settings::Gravity& gravity, const Softening& softening) {
    SofteningRequest& request = gravity.softening.emplace();
    request.ofRest = {softening.length[gasType]};
    for (int type = 0; type < particleTypeCount; ++type) {
        if (softening.length[type] != softening.length[gasType])
            request.ofType[type] = {softening.length[type]};
    }
    gravity.softeningKernel = softening.kernel;
}

void pin(Settings::Gravity& gravity, const AdaptiveConfig& adaptive) {
    const PmConfig& outermost = adaptive.outermost;
    gravity.kernel = outermost.kernel;
    gravity.boundary = outermost.boundary;
    gravity.mesh = outermost.cells;
    gravity.assignment = outermost.assignment;
    if (adaptive.isPeriodic()) gravity.box = {outermost.box};
    pin(gravity, adaptive.softening);
    gravity.refineAbove = adaptive.refineAbove;
    gravity.patchCells = adaptive.mostCells;
}

void pin(Settings::Gravity& gravity, const DirectConfig& direct) {
    gravity.kernel = direct.kernel;
    gravity.blockSize = direct.blockSize;
    gravity.boundary = Boundary::Isolated;
    pin(gravity, direct.softening);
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
    gravity.softening = {Quantity{mesh.softening}};
    gravity.levels = 1;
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
