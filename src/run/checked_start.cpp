#include "run/checked_start.hpp"

#include <cmath>
#include <utility>

#include "run/report.hpp"

namespace pmsim {

CheckedStart startChecked(Job& job, Console& console) {
    Snapshot& snapshot = job.input.snapshot;
    CheckedStart start;
    for (double before = INFINITY;;) {
        start.stepper = makeStepper(job.device, job.gravity, snapshot, job.settings.output.fields);
        if (!job.checksForces()) return start;
        start.stepper->download(snapshot, {.acceleration = true});
        const ForceError error =
            start.error.emplace(ForceError::of(snapshot, job.units.gravitationalConstant));
        snapshot.dropAccelerations();

        const bool tooCoarse = job.meshIsAutomatic && error.median > ForceError::acceptable;
        const bool helps = error.median < 0.97 * std::exchange(before, error.median);
        if (!tooCoarse || !helps || !refineMesh(job)) return start;
        console.print("note       The median force error is {:.2g}%, so the mesh is refined.",
                      100 * error.median);
        printMethod(console, job);
        start.stepper.reset();
    }
}

}  // namespace pmsim
