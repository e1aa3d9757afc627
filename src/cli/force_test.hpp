#pragma once

#include "core/error.hpp"
#include "plan/plan.hpp"
#include "run/report.hpp"
#include "settings/setting_table.hpp"

namespace pmsim::cli {

/// Plans and announces a test of the forces between particles, which takes no steps and ignores
/// external potentials.
inline Plan planForceTest(Settings request, ParticleInput& input, Console& console) {
    request.time = defaultSettings().time;
    request.time.steps = 0;
    request.output = defaultSettings().output;
    request.output.power = false;
    input.externalGravity.clear();
    Plan plan = makePlan(request, input, takeDevice(request));
    refuseIf(plan.method() == Method::None,
             "These particles do not pull on each other, so there is no force to test. Give "
             "--method direct or pm.");
    input.snapshot.external.clear();
    printSetUp(console, plan, input);
    return plan;
}

}  // namespace pmsim::cli
