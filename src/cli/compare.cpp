#include "cli/commands.hpp"
#include "cli/force_tests.hpp"
#include "input/input.hpp"
#include "io/file.hpp"
#include "plan/choose_gravity.hpp"

namespace pmsim::cli {

PlannedInput planForceTest(Settings request, ParticleInput input, Console& console) {
    request.time = {};
    request.time.steps = 0;
    request.output = {};
    request.output.power = false;
    input.externalGravity.clear();
    PlannedInput planned = makePlan(request, std::move(input), takeDevice(request));
    refuseIf(planned.plan.method() == Method::None,
             "These particles do not pull on each other, so there is no force to test. Give "
             "--method direct or pm.");
    planned.input.snapshot.external.clear();
    printSetUp(console, planned);
    return planned;
}

void compare(Settings settings, const Target& csv, Console& console) {
    if (settings.time.steps == 0)
        throw InputError("compare needs a step to time. Give --steps 1 or more.");
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);

    ParticleInput input = loadInput(settings);
    input.sources.protectFrom(csv.path);
    if (chooseMethod(settings.gravity, input) == Method::Pm) {
        refuseIf(settings.gravity.levels > 1,
                 "The kernels that compare times have a single mesh. Drop --levels.");
        settings.gravity.levels = 1;
    }
    const PlannedInput planned = planForceTest(settings, std::move(input), console);
    const DeviceScope scope(planned.plan.device);
    printNotes(console, planned.input.notes);
    const Table table = planned.plan.method() == Method::Pm
                            ? comparePmKernels(planned, settings.time, console)
                            : compareDirectKernels(planned, settings.time.steps, console);
    if (!csv.path.empty()) writeFile(csv.path, table.csv());
}

}  // namespace pmsim::cli
